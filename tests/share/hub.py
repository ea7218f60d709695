"""A stand-in for `gh` and GitHub, over bare repositories. Its replies follow GitHub's REST reference."""

import base64
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs

NOT_FOUND = 404, {"message": "Not Found"}


class Hub:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.file = self.folder / "hub.json"
        empty = {"users": {}, "repos": {}, "invitations": [], "calls": [], "forbidden": None}
        self.state = json.loads(self.file.read_text()) if self.file.exists() else empty

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.folder.mkdir(exist_ok=True)
        self.file.write_text(json.dumps(self.state))

    def git(self, repo, *arguments, stdin=b"", env=None):
        command = ["git", "--git-dir", str(self.folder / repo), *arguments]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **(env or {})}
        return subprocess.run(command, input=stdin, capture_output=True, env=environment).stdout

    def create(self, repo, private=True):
        (self.folder / repo).mkdir(parents=True)
        self.git(repo, "init", "--bare", "--template=")
        self.state["repos"][repo] = {"private": private, "collaborators": []}

    def commit(self, repo, name, data, mode="100644", people=None, message="Change"):
        """Whoever is not named is the account itself, with its name and address."""
        owner = repo.partition("/")[0]
        account = {"name": self.state["users"][owner] or owner, "email": f"{owner}@example.com"}
        env = {
            f"GIT_{role}_{key}".upper(): value
            for role in ("author", "committer")
            for key, value in (people or {}).get(role, account).items()
        }
        blob = self.git(repo, "hash-object", "-w", "--stdin", stdin=data).decode().strip()
        tree = self.git(repo, "mktree", stdin=f"{mode} blob {blob}\t{name}\n".encode()).decode().strip()
        parents = [f"-p{sha}" for sha in self.git(repo, "rev-list", "--all", "-1").decode().split()]
        commit = self.git(repo, "commit-tree", tree, *parents, "-m", message, env=env).decode().strip()
        self.git(repo, "update-ref", "HEAD", commit)

    def invite(self, repo, user):
        pending = [each for each in self.state["invitations"] if (each["repo"], each["to"]) == (repo, user)]
        if not pending:
            number = 1000 * len(self.state["calls"]) + len(self.state["invitations"])
            pending.append({"id": number, "repo": repo, "to": user, "expired": False})
            self.state["invitations"] += pending
        return self._invitation(pending[0])

    def answer(self, user, method, endpoint, body):
        """The status and the JSON body."""
        path, _, query = endpoint.partition("?")
        request = f"{method} {path}"
        self.state["calls"].append(f"{user} {request}")
        if self.state["forbidden"] and re.search(self.state["forbidden"], request):
            return 403, {"message": "Resource not accessible by personal access token"}
        if match := re.fullmatch(r"repos/([^/]+/[^/]+)/?(.*)", path):
            repo = self.state["repos"].get(match[1])
            if not repo or user not in (match[1].partition("/")[0], *repo["collaborators"]):
                return NOT_FOUND
            return self._in_repo(match[1], f"{method} {match[2]}", body)
        status, reply = self._for_user(user, request)
        if isinstance(reply, list):
            options = {"per_page": ["30"], "page": ["1"], **parse_qs(query)}
            size, page = int(options["per_page"][0]), int(options["page"][0])
            reply = reply[size * (page - 1) : size * page]
        return status, reply

    def _for_user(self, user, request):
        mine = [each for each in self.state["invitations"] if each["to"] == user]
        name = request.rpartition("/")[2]
        if request == "GET user" or (request.startswith("GET users/") and name in self.state["users"]):
            login = user if request == "GET user" else name
            return 200, {"login": login, "name": self.state["users"][login], "type": "User"}
        if request == "GET user/repository_invitations":
            return 200, list(map(self._invitation, mine))
        if request == "GET user/repos":
            repos = self.state["repos"]
            return 200, [self._repository(repo) for repo in repos if user in repos[repo]["collaborators"]]
        for each in mine:
            if request == f"PATCH user/repository_invitations/{each['id']}":
                self.state["invitations"].remove(each)
                self.state["repos"][each["repo"]]["collaborators"].append(user)
                return 204, None
        return NOT_FOUND

    def _in_repo(self, repo, request, body):
        name = request.rpartition("/")[2]
        if request == "GET ":
            return 200, self._repository(repo)
        if request == "GET contents":
            listing = self._listing(repo)
            return (200, listing) if listing else (404, {"message": "This repository is empty."})
        if request.startswith("GET git/blobs/"):
            content = base64.encodebytes(self.git(repo, "cat-file", "blob", name)).decode()
            return 200, {"sha": name, "encoding": "base64", "content": content}
        if request.startswith("PUT contents/"):
            current = next((each["sha"] for each in self._listing(repo) if each["name"] == name), None)
            if body.get("sha") != current:
                return 409 if "sha" in body else 422, {"message": "The sha is missing or out of date."}
            self.commit(repo, name, base64.b64decode(body["content"]), people=body, message=body["message"])
            return 200 if current else 201, {"content": self._listing(repo)[0]}
        if request.startswith("PUT collaborators/"):
            has_access = name in self.state["repos"][repo]["collaborators"]
            return (204, None) if has_access else (201, self.invite(repo, name))
        if request.startswith("DELETE invitations/"):
            self.state["invitations"] = [
                each for each in self.state["invitations"] if each["id"] != int(name)
            ]
            return 204, None
        return NOT_FOUND

    def _listing(self, repo):
        rows = map(str.split, self.git(repo, "ls-tree", "-l", "HEAD").decode().splitlines())
        return [
            {"type": "symlink" if mode == "120000" else "file", "sha": sha, "size": int(size), "name": name}
            for mode, _, sha, size, name in rows
        ]

    def _repository(self, repo):
        owner = {"login": repo.partition("/")[0], "type": "User"}
        return {"full_name": repo, "owner": owner, "private": self.state["repos"][repo]["private"]}

    def _invitation(self, each):
        return {"id": each["id"], "repository": self._repository(each["repo"]), "expired": each["expired"]}


def gh(hub, user, arguments):
    """Prints what `gh` does, and returns its exit code."""
    if not user:
        print("To get started with GitHub CLI, please run:  gh auth login", file=sys.stderr)
        return 4
    if arguments[:2] == ["repo", "create"]:
        hub.create(arguments[2], "--private" in arguments)
        print(f"https://github.com/{arguments[2]}")
        return 0
    command, endpoint, *flags = arguments
    options = dict(zip(flags[::2], flags[1::2], strict=True))
    assert command == "api" and options.keys() <= {"--method", "--input"}
    body = json.load(sys.stdin) if options.get("--input") == "-" else {}
    status, reply = hub.answer(user, options.get("--method", "GET"), endpoint, body)
    if reply is not None:
        print(json.dumps(reply))
    if status >= 400:
        print(f"gh: {reply['message']} (HTTP {status})", file=sys.stderr)
    return int(status >= 400)


def main():
    with Hub(os.environ["HUB_FOLDER"]) as hub:
        code = gh(hub, os.environ.get("HUB_USER"), sys.argv[1:])
    sys.exit(code)
