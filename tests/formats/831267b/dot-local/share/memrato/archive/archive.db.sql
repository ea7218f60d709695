PRAGMA page_size = 16384;
PRAGMA journal_mode = wal;
PRAGMA user_version = 1;
BEGIN;
CREATE VIRTUAL TABLE words USING fts5 (
    text, content = '', columnsize = 0, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE files (
    shelf TEXT NOT NULL,
    path BLOB NOT NULL,
    size INTEGER NOT NULL,
    changed INTEGER NOT NULL,
    problem TEXT NOT NULL,
    PRIMARY KEY (shelf, path)
) WITHOUT ROWID;
REPLACE INTO files VALUES ('', CAST('/MACHINE/home/.claude/projects/-MACHINE-home-acme-old/77777777-0000-4000-8000-000000000000.jsonl' AS BLOB), 967, 1798870182547512555, '');
REPLACE INTO files VALUES ('', CAST('/MACHINE/home/.claude/projects/-MACHINE-home-app/11111111-0000-4000-8000-000000000000.jsonl' AS BLOB), 982, 1798870151256585179, '');
REPLACE INTO files VALUES ('', CAST('/MACHINE/home/.claude/projects/-MACHINE-home-app/22222222-0000-4000-8000-000000000000.jsonl' AS BLOB), 990, 1798870153452794542, '');
REPLACE INTO files VALUES ('', CAST('/MACHINE/home/.claude/projects/-MACHINE-home-app/33333333-0000-4000-8000-000000000000.jsonl' AS BLOB), 969, 1798870153453012450, '');
REPLACE INTO files VALUES ('', CAST('/MACHINE/home/.claude/projects/-MACHINE-home-shop/55555555-0000-4000-8000-000000000000.jsonl' AS BLOB), 982, 1798870168078073774, '');
REPLACE INTO files VALUES ('', CAST('/MACHINE/home/.claude/projects/-MACHINE-home-shop/66666666-0000-4000-8000-000000000000.jsonl' AS BLOB), 987, 1798870169908588281, '');
REPLACE INTO files VALUES ('', CAST('/MACHINE/home/.claude/projects/-MACHINE-home-thesis/44444444-0000-4000-8000-000000000000.jsonl' AS BLOB), 973, 1798870180349052211, '');
REPLACE INTO files VALUES ('', CAST('/MACHINE/home/.claude/projects/-MACHINE-home/88888888-0000-4000-8000-000000000000.jsonl' AS BLOB), 981, 1798870173268411143, '');
REPLACE INTO files VALUES ('layer /MACHINE/home/.memory/global.md', CAST('/MACHINE/home/.memory/global.md' AS BLOB), 44, 7037215100955121622, '');
REPLACE INTO files VALUES ('layer /MACHINE/home/.memory/scopes/acme/scope.md', CAST('/MACHINE/home/.memory/scopes/acme/scope.md' AS BLOB), 38, 7690609222984047017, '');
REPLACE INTO files VALUES ('layer /MACHINE/home/app/.memory/glossary.md', CAST('/MACHINE/home/app/.memory/glossary.md' AS BLOB), 35, -4335807126963324904, '');
REPLACE INTO files VALUES ('layer /MACHINE/home/app/.memory/local.md', CAST('/MACHINE/home/app/.memory/local.md' AS BLOB), 113, -1942516218492892668, '');
REPLACE INTO files VALUES ('layer /MACHINE/home/app/.memory/project.md', CAST('/MACHINE/home/app/.memory/project.md' AS BLOB), 83, 9133158640139042663, '');
REPLACE INTO files VALUES ('layer /MACHINE/home/shop/.memory/glossary.md', CAST('/MACHINE/home/shop/.memory/glossary.md' AS BLOB), 35, -4335807126963324904, '');
REPLACE INTO files VALUES ('layer /MACHINE/home/shop/.memory/local.md', CAST('/MACHINE/home/shop/.memory/local.md' AS BLOB), 113, -1942516218492892668, '');
REPLACE INTO files VALUES ('layer /MACHINE/home/shop/.memory/project.md', CAST('/MACHINE/home/shop/.memory/project.md' AS BLOB), 83, 9133158640139042663, '');
REPLACE INTO files VALUES ('store personal /MACHINE/home/.memory', CAST('/MACHINE/home/.memory/resources/baking.md' AS BLOB), 30, 1370337119839896892, '');
CREATE TABLE areas (
    id INTEGER PRIMARY KEY,
    shelf TEXT NOT NULL,
    folder TEXT NOT NULL,
    project TEXT NOT NULL,
    UNIQUE (shelf, folder)
);
REPLACE INTO areas VALUES (1, '', '/MACHINE/home/app', '/MACHINE/home/app');
REPLACE INTO areas VALUES (2, 'layer /MACHINE/home/app/.memory/project.md', '', '');
REPLACE INTO areas VALUES (3, 'layer /MACHINE/home/app/.memory/local.md', '', '');
REPLACE INTO areas VALUES (4, 'layer /MACHINE/home/app/.memory/glossary.md', '', '');
REPLACE INTO areas VALUES (5, 'layer /MACHINE/home/shop/.memory/project.md', '', '');
REPLACE INTO areas VALUES (6, 'layer /MACHINE/home/shop/.memory/local.md', '', '');
REPLACE INTO areas VALUES (7, 'layer /MACHINE/home/shop/.memory/glossary.md', '', '');
REPLACE INTO areas VALUES (8, '', '/MACHINE/home/shop', '/MACHINE/home/shop');
REPLACE INTO areas VALUES (9, '', '/MACHINE/home', '/MACHINE/home');
REPLACE INTO areas VALUES (10, '', '/MACHINE/home/thesis', '/MACHINE/home/thesis');
REPLACE INTO areas VALUES (11, 'layer /MACHINE/home/.memory/global.md', '', '');
REPLACE INTO areas VALUES (12, 'store personal /MACHINE/home/.memory', '', '');
REPLACE INTO areas VALUES (13, 'sealed acme', '/MACHINE/home/acme-old', '/MACHINE/home/acme-old');
REPLACE INTO areas VALUES (14, 'layer /MACHINE/home/.memory/scopes/acme/scope.md', '', '');
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    source TEXT NOT NULL,
    area INTEGER NOT NULL,
    path TEXT NOT NULL,
    title TEXT NOT NULL,
    started REAL NOT NULL,
    ended REAL NOT NULL,
    length INTEGER NOT NULL
);
REPLACE INTO items VALUES (1, '11111111-0000-4000-8000-000000000000', 'session', 'claude_code', 1, '/MACHINE/home/.claude/projects/-MACHINE-home-app/11111111-0000-4000-8000-000000000000.jsonl', 'we moved off vercel last week, it''s all on fly now', 1798870151.256, 1798870151.256, 2);
REPLACE INTO items VALUES (2, '22222222-0000-4000-8000-000000000000', 'session', 'claude_code', 1, '/MACHINE/home/.claude/projects/-MACHINE-home-app/22222222-0000-4000-8000-000000000000.jsonl', 'why does the ledger service drop refunds?', 1798870153.452, 1798870153.452, 2);
REPLACE INTO items VALUES (4, 'ef30515c8a', 'entry', 'project', 2, '/MACHINE/home/app/.memory/project.md', 'Stack', 1798870148.6639724, 1798870148.6639724, 1);
REPLACE INTO items VALUES (5, 'e93088a869', 'entry', 'project', 2, '/MACHINE/home/app/.memory/project.md', 'Stack', 1798870148.6639724, 1798870148.6639724, 1);
REPLACE INTO items VALUES (6, 'edd9c20a8f', 'entry', 'local', 3, '/MACHINE/home/app/.memory/local.md', 'Notes', 1798870150.7811656, 1798870150.7811656, 1);
REPLACE INTO items VALUES (7, 'e3ef384de4', 'entry', 'glossary', 4, '/MACHINE/home/app/.memory/glossary.md', 'Notes', 1798870151.1875002, 1798870151.1875002, 1);
REPLACE INTO items VALUES (8, 'e29ee96727', 'entry', 'project', 5, '/MACHINE/home/shop/.memory/project.md', 'Stack', 1798870148.6639724, 1798870148.6639724, 1);
REPLACE INTO items VALUES (9, 'e965f3ebb0', 'entry', 'project', 5, '/MACHINE/home/shop/.memory/project.md', 'Stack', 1798870148.6639724, 1798870148.6639724, 1);
REPLACE INTO items VALUES (10, 'e60d6a4f60', 'entry', 'local', 6, '/MACHINE/home/shop/.memory/local.md', 'Notes', 1798870150.7811656, 1798870150.7811656, 1);
REPLACE INTO items VALUES (11, 'e77068f780', 'entry', 'glossary', 7, '/MACHINE/home/shop/.memory/glossary.md', 'Notes', 1798870151.1875002, 1798870151.1875002, 1);
REPLACE INTO items VALUES (12, '55555555-0000-4000-8000-000000000000', 'session', 'claude_code', 8, '/MACHINE/home/.claude/projects/-MACHINE-home-shop/55555555-0000-4000-8000-000000000000.jsonl', 'always run the migrations before the seeds here', 1798870168.077, 1798870168.078, 2);
REPLACE INTO items VALUES (13, '88888888-0000-4000-8000-000000000000', 'session', 'claude_code', 9, '/MACHINE/home/.claude/projects/-MACHINE-home/88888888-0000-4000-8000-000000000000.jsonl', 'always give me temperatures in celsius, never fahrenheit', 1798870173.268, 1798870173.268, 2);
REPLACE INTO items VALUES (14, '44444444-0000-4000-8000-000000000000', 'session', 'claude_code', 10, '/MACHINE/home/.claude/projects/-MACHINE-home-thesis/44444444-0000-4000-8000-000000000000.jsonl', 'no, cite with biblatex, as I said', 1798870180.348, 1798870180.349, 2);
REPLACE INTO items VALUES (15, 'e72ccf7a1c', 'entry', 'global', 11, '/MACHINE/home/.memory/global.md', 'Notes', 1798870170.9944947, 1798870170.9944947, 1);
REPLACE INTO items VALUES (16, 'personal/resources/baking', 'note', 'personal', 12, '/MACHINE/home/.memory/resources/baking.md', 'baking', 1798870176.375582, 1798870176.375582, 1);
REPLACE INTO items VALUES (17, '77777777-0000-4000-8000-000000000000', 'session', 'claude_code', 13, '/MACHINE/home/.claude/projects/-MACHINE-home-acme-old/77777777-0000-4000-8000-000000000000.jsonl', 'plan the narwhal merger', 1798870182.547, 1798870182.547, 2);
REPLACE INTO items VALUES (18, '66666666-0000-4000-8000-000000000000', 'session', 'claude_code', 8, '/MACHINE/home/.claude/projects/-MACHINE-home-shop/66666666-0000-4000-8000-000000000000.jsonl', 'hotfixes must always branch from the release tag', 1798870169.908, 1798870169.908, 2);
REPLACE INTO items VALUES (19, 'edb590ad0e', 'entry', 'scope', 14, '/MACHINE/home/.memory/scopes/acme/scope.md', 'Notes', 1798870182.5203106, 1798870182.5203106, 1);
CREATE TABLE sessions (
    item INTEGER PRIMARY KEY,
    parent TEXT NOT NULL,
    branch TEXT NOT NULL,
    headless INTEGER NOT NULL,
    name TEXT NOT NULL,
    opening TEXT NOT NULL,
    consumed INTEGER NOT NULL,
    resume INTEGER NOT NULL,
    totals TEXT NOT NULL,
    digest TEXT NOT NULL,
    digested INTEGER NOT NULL
);
REPLACE INTO sessions VALUES (1, '', '', 0, '', '685df09bde8080f9e496ffc6b2edb7f6', 982, 464, '{"user_turns":1,"compactions":0,"active_seconds":0,"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"tools":{},"failures":{},"models":[]}', '', 0);
REPLACE INTO sessions VALUES (2, '', '', 0, '', '4b96a179e9d6ea63aec23982f569faa7', 990, 455, '{"user_turns":1,"compactions":0,"active_seconds":0,"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"tools":{},"failures":{},"models":[]}', '{"summary": "Traced the lost pennies.", "built": [], "learned": ["Truncation was to blame."], "abandoned": [], "open": []}', 2);
REPLACE INTO sessions VALUES (12, '', '', 0, '', '93232b80a9aec85734d8fa3ea04508b3', 982, 462, '{"user_turns":1,"compactions":0,"active_seconds":0,"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"tools":{},"failures":{},"models":[]}', '', 0);
REPLACE INTO sessions VALUES (13, '', '', 0, '', 'ba4875eb91386102dc857e23eec9143e', 981, 466, '{"user_turns":1,"compactions":0,"active_seconds":0,"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"tools":{},"failures":{},"models":[]}', '', 0);
REPLACE INTO sessions VALUES (14, '', '', 0, '', '586ad97d1af5ca845481200bed60d0bf', 973, 450, '{"user_turns":1,"compactions":0,"active_seconds":0,"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"tools":{},"failures":{},"models":[]}', '', 0);
REPLACE INTO sessions VALUES (17, '', '', 0, '', 'd89ac0af5754935e293cc0ba27fdb945', 967, 0, '{"user_turns":1,"compactions":0,"active_seconds":0,"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"tools":{},"failures":{},"models":[]}', '', 0);
REPLACE INTO sessions VALUES (18, '', '', 0, '', 'dcb65d9acbf6cf2cd54d144913cc6cfd', 987, 463, '{"user_turns":1,"compactions":0,"active_seconds":0,"input_tokens":0,"output_tokens":0,"cache_read_tokens":0,"cache_write_tokens":0,"tools":{},"failures":{},"models":[]}', '', 0);
CREATE TABLE touched (item INTEGER PRIMARY KEY, paths TEXT NOT NULL);
REPLACE INTO touched VALUES (1, '
');
REPLACE INTO touched VALUES (2, '
');
REPLACE INTO touched VALUES (12, '
');
REPLACE INTO touched VALUES (13, '
');
REPLACE INTO touched VALUES (14, '
');
REPLACE INTO touched VALUES (17, '
');
REPLACE INTO touched VALUES (18, '
');
CREATE TABLE mentions (item INTEGER, target TEXT, PRIMARY KEY (item, target)) WITHOUT ROWID;
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    speaker TEXT NOT NULL,
    line INTEGER NOT NULL,
    text TEXT NOT NULL,
    details TEXT NOT NULL
);
REPLACE INTO passages VALUES (1048577, 'user', 0, 'we moved off vercel last week, it''s all on fly now', '["257764e1-ce65-4b65-8456-84ba343afe00","2027-01-02T06:09:11.256Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (1048578, 'agent', 0, 'Noted.', '["38a82fa2-1aa7-49c9-b65d-a9f610865513","2027-01-02T06:09:11.256Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (2097152, '', 0, 'Traced the lost pennies.
Truncation was to blame.', '');
REPLACE INTO passages VALUES (2097153, 'user', 0, 'why does the ledger service drop refunds?', '["ecd30b26-451a-492d-9d7a-8745797e3ce5","2027-01-02T06:09:13.452Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (2097154, 'agent', 0, 'It rounds them to zero.', '["010b749c-9cd6-4a44-9697-5d6d503db601","2027-01-02T06:09:13.452Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (4194304, '', 1, 'Stack', '');
REPLACE INTO passages VALUES (4194305, '', 5, 'Deploys run on Vercel', '');
REPLACE INTO passages VALUES (5242880, '', 1, 'Stack', '');
REPLACE INTO passages VALUES (5242881, '', 6, 'Payments go through `pay.py`', '');
REPLACE INTO passages VALUES (6291456, '', 1, 'Notes', '');
REPLACE INTO passages VALUES (6291457, '', 13, 'My database listens on port 5433', '');
REPLACE INTO passages VALUES (7340032, '', 1, 'Notes', '');
REPLACE INTO passages VALUES (7340033, '', 3, 'Ledger Service: abacus', '');
REPLACE INTO passages VALUES (8388608, '', 1, 'Stack', '');
REPLACE INTO passages VALUES (8388609, '', 5, 'Deploys run on Vercel', '');
REPLACE INTO passages VALUES (9437184, '', 1, 'Stack', '');
REPLACE INTO passages VALUES (9437185, '', 6, 'Payments go through `pay.py`', '');
REPLACE INTO passages VALUES (10485760, '', 1, 'Notes', '');
REPLACE INTO passages VALUES (10485761, '', 13, 'My database listens on port 5433', '');
REPLACE INTO passages VALUES (11534336, '', 1, 'Notes', '');
REPLACE INTO passages VALUES (11534337, '', 3, 'Ledger Service: abacus', '');
REPLACE INTO passages VALUES (12582913, 'user', 0, 'always run the migrations before the seeds here', '["086d7fd4-d969-4e8f-83b5-c7ae2480b2a7","2027-01-02T06:09:28.077Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (12582914, 'agent', 0, 'I will.', '["8242fbe6-f7eb-47ec-bd79-c9be16c50f09","2027-01-02T06:09:28.078Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (13631489, 'user', 0, 'always give me temperatures in celsius, never fahrenheit', '["136cef98-49b8-48de-9f01-36fc180e6eb8","2027-01-02T06:09:33.268Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (13631490, 'agent', 0, 'I will.', '["e986e39a-b9ee-4b25-8c26-127588d2a54d","2027-01-02T06:09:33.268Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (14680065, 'user', 0, 'no, cite with biblatex, as I said', '["ea63b57c-3757-44ac-ab3f-2c0fad435aea","2027-01-02T06:09:40.348Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (14680066, 'agent', 0, 'Changed.', '["fb889541-c500-4c63-97cf-98b17cdc3b91","2027-01-02T06:09:40.349Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (15728640, '', 1, 'Notes', '');
REPLACE INTO passages VALUES (15728641, '', 5, 'Answer briefly', '');
REPLACE INTO passages VALUES (16777216, '', 1, 'baking resources/baking', '');
REPLACE INTO passages VALUES (16777217, '', 1, 'Feed the sourdough on Sundays', '');
REPLACE INTO passages VALUES (17825793, 'user', 0, 'plan the narwhal merger', '["844f4158-6b2e-4e68-95b6-15e0e3879191","2027-01-02T06:09:42.547Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (17825794, 'agent', 0, 'Planned.', '["ea60055a-80d7-4b86-b488-7c7f4481a77b","2027-01-02T06:09:42.547Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (18874369, 'user', 0, 'hotfixes must always branch from the release tag', '["80b5df2e-5f92-4013-a2f6-6f15092e6e03","2027-01-02T06:09:29.908Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (18874370, 'agent', 0, 'Understood.', '["eaa80ceb-7c1e-426b-9507-17d802d9313d","2027-01-02T06:09:29.908Z","",[0,0,0,0],[]]');
REPLACE INTO passages VALUES (19922944, '', 1, 'Notes', '');
REPLACE INTO passages VALUES (19922945, '', 3, 'Acme bills by the quarter', '');
REPLACE INTO words_data VALUES (1, X'258108');
REPLACE INTO words_data VALUES (10, X'000000010108080008010101020101030101040101050101060101070101080101');
REPLACE INTO words_data VALUES (137438953473, X'000002210530353433338380800102070105616261637583c08001020402026c6cc08001020a0105626c616d65818080000209010764617461626173838080010203020565706c6f6982808001020202026f658180800102030203726f708180800102070103666c79c08001020c0102676f82c08001020301026974c080010208c08001020201046c617374c0800102060205656467657281808001020582c0800002020205697374656e83808001020402036f737481808000020401046d6f7665c08001020302017983808001020201046e6f7465c08002020282bfff7e0202c080000202030177c08001020d01036f6666c08001020402016ec08001020b81c080000204818080000205010370616982c0800102050305796d656e7482c0800102020204656e6e6981808000020502036f727483808001020602017982c0800102060106726566756e6481808001020802046f756e648180800202030202756e828080010203010173c0800102090205657276696381808001020682c08000020302047461636b828080000202c080000202010374686581808000020301020404016d8180800202040305726f75676882c08001020402016f8180800002080202050204726163658180800002020305756e636174818080000206010676657263656cc08001020581c08000020501027761818080000207020165c0800102020302656bc0800102070202687981808001020201047a65726f818080020206040c0d090d0f0d0a0b0a0a0e0b130d0b0b0916080a140b0d0c0b090e0c0a0813110e090d0c0c0d130a08090a');
REPLACE INTO words_data VALUES (274877906945, X'000000fc0530353433338580800102070105616261637585c080010204010764617461626173858080010203020565706c6f698480800102020102676f84c08001020301066c656467657285c0800102020205697374656e85808001020401026d7985808001020201046e6f7465858080000202c08000020201026f6e848080010204818080000205010370616984c0800102050305796d656e7484c08001020202036f727485808001020602017984c080010206010372756e848080010203010673657276696385c08001020302047461636b848080000202c08000020201077468726f75676884c080010204010676657263656c848080010205040c0d0f0d0a0e0d0a11100b0d0b090b0e110f');
REPLACE INTO words_data VALUES (412316860417, X'000000700630616c77616986808001020201056265666f7286808001020601046865726586808001020901016986808002020201066d6967726174868080010205010372756e868080010203010473656564868080010208010374686586808001040405010477696c6c868080020203040d0d0c090e0b0c0c');
REPLACE INTO words_data VALUES (549755813889, X'000000840630616c77616986c080010202010663656c73697586c080010207010a66616872656e6865697486c08001020901046769766586c08001020301016986c08002020202016e86c08001020601026d6586c08001020401056e6576657286c080010208010a74656d7065726174757286c080010205010477696c6c86c080020203040d0e120c09090a0d12');
REPLACE INTO words_data VALUES (687194767361, X'000000610330617387808001020601086269626c6174657887808001020501056368616e67878080020202020369746587808001020301016987808001020701026e6f878080010202010473616964878080010208010477697468878080010204040a100d0b090a0c');
REPLACE INTO words_data VALUES (824633720833, X'000000870730616e7377657287c080010202010462616b65888080000402040206726965666c6987c08001020301046665656488808001020201046e6f746587c08000020201026f6e88808001020501077265736f7572638880800002030109736f7572646f7567688880800102040205756e6461698880800102060103746865888080010203040e0d0e0c0c0a0f110d');
REPLACE INTO words_data VALUES (962072674305, X'0000003b07306d657267657288c08001020501076e61727768616c88c0800102040104706c616e88c080010202010202010374686588c080010203040e0f0f');
REPLACE INTO words_data VALUES (1099511627777, X'000000b8043061636d89c08001020202046c776169898080010204010462696c6c89c080010203020572616e636889808001020502017989c080010204010466726f6d8980800102060106686f7466697889808001020201046d75737489808001020301046e6f746589c08000020201077175617274657289c080010206010672656c656173898080010208010374616789808001020902026865898080010207c080000205010a756e64657273746f6f64898080020202040b0c0c0d090c0e0c0c0f0e0b0f');
REPLACE INTO words_idx VALUES (1, X'', 2);
REPLACE INTO words_idx VALUES (2, X'', 2);
REPLACE INTO words_idx VALUES (3, X'', 2);
REPLACE INTO words_idx VALUES (4, X'', 2);
REPLACE INTO words_idx VALUES (5, X'', 2);
REPLACE INTO words_idx VALUES (6, X'', 2);
REPLACE INTO words_idx VALUES (7, X'', 2);
REPLACE INTO words_idx VALUES (8, X'', 2);
REPLACE INTO words_config VALUES ('hashsize', 8388608);
REPLACE INTO words_config VALUES ('version', 4);
CREATE INDEX files_by_change ON files (changed);
CREATE INDEX items_by_area ON items (area, length, started, ended, kind, source);
CREATE INDEX items_by_key ON items (key);
CREATE INDEX items_by_path ON items (path);
CREATE INDEX sessions_by_opening ON sessions (opening);
COMMIT;
