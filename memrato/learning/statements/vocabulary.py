"""Classes of English words that the cues are built from."""

from memrato.learning.statements import any_of

PROJECT = any_of("""
    repo repository monorepo project codebase code_base team company org shop firmware stack workspace app
    service package library crate game site platform product
""")
# What people ask an agent to do.
ACTION = any_of("""
    add adjust answer apply ask assume avoid base branch build bump call cast catch change check clean close
    commit compare convert copy cover create declare default define delete deploy describe disable do document
    drop edit enable end escape explain export expose fetch find finish fix follow force force-push format
    generate get give go handle hard-?code have hook implement import include install introduce keep leave let
    link lint list load log look make mark mention merge migrate mock modify move mutate name open pass paste
    pick pin point post prefer prefix print pull push put query raise reach read rebase redo refactor
    regenerate release rely remove rename replace reply rerun respond restart return revert review rewrite run
    save see send set ship show sign skip sort split squash start stick stop store suggest swallow swap switch
    tag take talk tell test throw touch treat trust try turn update upgrade
    register record sanitize use validate verify wait wire wrap
    write
""")
ADVERB = any_of("""
    always never only also just still actually generally usually normally typically strictly mostly all
    already deliberately intentionally really exclusively basically now ever purposely finally both definitely
    much
""")
OBLIGATION = any_of("""
    must(?:n't)? ha(?:s|ve)_to needs?_to should(?:n't)? (?:is|are)(?:_not|n't)?_(?:supposed|meant|expected)_to
    gotta may_(?:not|only|never) can_(?:only|never) can't_ever
""")
DETERMINER = any_of("the a an our my your their its")
PRONOUN = any_of("""
    i i'?m i'?ve i'?ll i'd it it'?s that that'?s this these those there there'?s they they'?re he she you
    you'?re we we'?re we'?ve what what'?s which who how why when where whenever if here here'?s now then
    let'?s something someone somebody nothing everything looks seems sounds got getting still same one both
""")
# Participles that say how a system is arranged, not what has just happened to it.
ARRANGED = any_of("""
    (?:auto-?)?generated handled managed stored kept defined hosted deployed served built written owned
    configured pinned vendored shared tracked named prefixed versioned encoded measured expressed formatted
    signed mirrored synced done provisioned maintained published released routed proxied mounted injected
    bundled compiled partitioned sharded keyed scoped gated backed based powered driven triggered cut located
    registered declared capped rate[_-]limited limited restricted reserved squashed rebased soft[_-]deleted
    encrypted cached run used checked_in committed documented enforced exposed loaded rendered translated made
    tagged reported regenerated overwritten wiped
""")
STANDING = any_of("""
    deprecated legacy frozen read[_-]?only off[_-]limits banned forbidden prohibited mandatory not_allowed
    authoritative canonical append[_-]only immutable idempotent case[_-](?:in)?sensitive single[_-]threaded
    (?:not_)?thread[_-]safe eventually_consistent (?:zero|one|[01])[_-](?:based|indexed) air[_-]?gapped
    multi[_-]tenant protected gitignored source_of_truth being_(?:phased_out|retired|sunset) utc
    \\w+[_-]endian (?:snake|camel|kebab|pascal)[_-]?case snake\\wcase \\w+-only \\w+[_-]based intentional
    deliberate singular plural
""")
# Verbs that place a thing or tie it to another, in the singular and the plural.
RELATES = any_of("""
    lives? belongs? sits?_(?:behind|in|on|under)
    runs?_(?:on|in|under|behind|through|via|as|against|inside|off|from)
    go(?:es)?_(?:in|into|under|through|via|out|next_to|against)
    comes?_(?:from|in_through|in_via) lands?_(?:in|as) uses? targets?
    requires? follows? depends?_on relies_on talks?_to listens?_on
    deploys?_(?:to|from|on|via|through|automatically) happens?_(?:through|via|from)
    ships?_(?:as|with|to|from|on|behind) supports? expects? owns? speaks? stays?_(?:in|on)
    (?:starts?|ends?|begins?)_with mirrors? wraps? handles stores holds serves manages means starts_in
""")
# Verbs for what another system does to its callers as a matter of course.
BEHAVES = any_of("""
    rejects drops ignores truncates caches retries strips chokes resets expires? shares sends reports runs
    triggers lags limits throttles rounds counts treats assumes converts enforces blocks
    returns_(?!an?_\\d|\\d) allows
""")
PERIOD = any_of("""
    (?:mon|tues|wednes|thurs|fri|satur|sun)day night morning week month day hour sprint quarter release
    weekend
""")
# Parts of a system that a sentence can fill with a name: "the database is Postgres".
ROLE = any_of(r"""
    database db datastore backend back-end frontend front-end stack runtime framework orm di state styling
    auth formatting formatter linting linter logging logger manage(?:r|ment) runners? ci hosting infra queue
    broker cache bundler engine language compiler toolchain target mcu board cluster provider routing router
    testing tests monitoring analytics payments billing search storage flags i18n migrations docs branch repo
    project codebase boxes servers environment shell version \w*sdk os license licence ui api
""")
# Tools whose names people type in lower case. Others are recognised by their capitals.
TOOL = any_of(r"""
    npm pnpm yarn bun deno node uv pip poetry conda ruff black mypy pytest tox cargo clippy gradle maven bazel
    cmake docker podman kubernetes k8s helm terraform tofu ansible nix postgres(?:ql)? mysql sqlite
    mongo(?:db)? redis kafka rabbitmq nginx aws gcp azure s3 react vue svelte angular django flask fastapi
    rails laravel tailwind vite webpack eslint prettier biome jest vitest playwright cypress zod prisma
    graphql grpc typescript python java kotlin rust golang ruby php zsh fish bash powershell n?vim emacs linux
    macos windows wsl nixos ubuntu github gitlab jenkins
""")
# How people describe something that has just gone wrong.
SYMPTOM = any_of(r"""
    again still suddenly somehow (?<!from_)now twice broken wrong missing blank empty slow down red green
    blurry weird off fail(?:s|ed)? crash(?:es|ed)? hangs? freezes? flickers? overlaps? throws? complains?
    times?_out spam forever (?:too|so)_(?:slow|long|big|much) undefined null nan sometimes randomly
    (?<!be_)done fixed ready (?:is|are|keeps?)_(?:not_)?(?!being_phased)\w+ing
""")
# The things that a request for one feature talks about.
WIDGET = any_of("""
    buttons? modal dialog dropdown tooltip spinner banner sidebar navbar footer toast checkbox popup icon card
    row tab logo thumbnail scrollbar click(?:s|ed|ing)? the_user be_able_to sorted shown displayed
""")
