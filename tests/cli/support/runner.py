"""Runs the scripts of action.yml or of the job for GitLab, as their runners are documented to.

usage: runner.py github ACTION.yml [INPUT=VALUE...]    the event is in $GITHUB_EVENT_PATH
       runner.py gitlab JOB.yml

Other actions are imitated: the cache is the folder $RUNNER_CACHE, and artifacts go to
$RUNNER_ARTIFACTS. The exit status is that of the first step that fails the job.
"""

import importlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ENV = os.environ
TERM = re.compile(r"'[^']*'|[A-Za-z][\w.-]*(?:\(\w*\))?|&&|\|\|")


def load(path: str) -> Any:
    return importlib.import_module("yaml").safe_load(Path(path).read_text())


def bash(script: str, env: dict[str, str]) -> int:
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], env={**ENV, **env}).returncode


def evaluate(expression: str, contexts: dict[str, Any]) -> Any:
    def translate(term: re.Match[str]) -> str:
        known = {"&&": " and ", "||": " or ", "always()": "True", "toJSON(matrix)": "'null'"}
        if term[0] in known or term[0].startswith("'"):
            return known.get(term[0], term[0])
        first, *keys = term[0].split(".")
        value = contexts[first]
        for key in keys:
            value = value.get(key, "") if isinstance(value, dict) else ""
        return repr(value)
    return eval(TERM.sub(translate, expression).strip())


def expand(text: Any, contexts: dict[str, Any]) -> str:
    def value(found: re.Match[str]) -> str:
        result = evaluate(found[1], contexts)
        return result if isinstance(result, str) else json.dumps(result)
    return re.sub(r"\$\{\{(.*?)\}\}", value, str(text))


def copy(source: Path, target: Path) -> bool:
    return source.is_dir() and bool(shutil.copytree(source, target, dirs_exist_ok=True))


def imitate(action: str, given: dict[str, str]) -> dict[str, str]:
    if action == "actions/checkout":
        assert (given["fetch-depth"], given["persist-credentials"]) == ("0", "False")
        assert bash('git init -q; '
                    'git fetch -q "$RUNNER_ORIGIN" "+refs/heads/*:refs/remotes/origin/*"; '
                    'git checkout -qf "$GITHUB_SHA"', {}) == 0
    elif action == "actions/cache/restore":
        hit = copy(Path(ENV["RUNNER_CACHE"], given["key"]), Path(given["path"]))
        return {"cache-hit": "true" if hit else ""}
    elif action == "actions/cache/save":
        shutil.copytree(given["path"], Path(ENV["RUNNER_CACHE"], given["key"]))
    else:
        assert action == "actions/upload-artifact"
        copy(Path(given["path"]), Path(ENV["RUNNER_ARTIFACTS"], given["name"]))
    return {}


def github(path: str, *settings: str) -> int:
    action = load(path)
    contexts: dict[str, Any] = {
        "github": {"event": json.loads(Path(ENV["GITHUB_EVENT_PATH"]).read_text()),
                   "repository": ENV["GITHUB_REPOSITORY"], "token": ENV.pop("RUNNER_TOKEN"),
                   "workflow": "CI", "job": "perf"},
        "runner": {"temp": ENV["RUNNER_TEMP"]}, "steps": {}}
    inputs = {name: expand(spec["default"], contexts) for name, spec in action["inputs"].items()}
    for name, _, value in (setting.partition("=") for setting in settings):
        assert name in inputs
        inputs[name] = value
    contexts["inputs"] = inputs
    output = Path(ENV["RUNNER_TEMP"], "output")
    ENV.update(GITHUB_ACTION_PATH=str(Path(path).parent), GITHUB_OUTPUT=str(output))
    status = 0
    for step in action["runs"]["steps"]:
        condition = step.get("if", "'true'")
        if (status and condition != "always()") or not evaluate(condition, contexts):
            continue
        given = {name: expand(value, contexts)
                 for name, value in step.get("with", step.get("env", {})).items()}
        if "uses" in step:
            outputs = imitate(step["uses"].partition("@")[0], given)
        else:
            assert "${{" not in step["run"] and step["shell"] == "bash"
            output.write_text("")
            result = bash(step["run"], given)
            status = status or (0 if step.get("continue-on-error") else result)
            outputs = dict(line.split("=", 1) for line in output.read_text().splitlines())
        contexts["steps"][step.get("id")] = {"outputs": outputs}
    print("status output:", expand(action["outputs"]["status"]["value"], contexts))
    return status


def gitlab(path: str) -> int:
    job = load(path)["sweepdiff"]
    ENV.update({name: os.path.expandvars(value) for name, value in job["variables"].items()})
    cache = Path(ENV["RUNNER_CACHE"], os.path.expandvars(job["cache"]["key"]))
    cached, kept = Path(*job["cache"]["paths"]), Path(*job["artifacts"]["paths"])
    copy(cache, cached)
    status = bash("\n".join(job["script"]), {})
    bash("\n".join(job["after_script"]), {})
    copy(cached, cache)
    copy(kept, Path(ENV["RUNNER_ARTIFACTS"], "job"))
    print("JUnit:", *Path().glob(job["artifacts"]["reports"]["junit"]))
    return status


if __name__ == "__main__":
    sys.exit(github(*sys.argv[2:]) if sys.argv[1] == "github" else gitlab(sys.argv[2]))
