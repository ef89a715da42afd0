"""Asks the model, checks its plan on the mesh, and falls back on the offline planner."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import dunnage
from dunnage._values import PathLike

from .._colliders import parts_job
from .._folder import sealed_generator
from .._library import tools
from ._endpoint import Endpoint, Message, PlannerError
from ._question import question
from ._reply import MAX_CHARACTERS, task_in
from ._secret import Secret

DEFAULT_TIMEOUT = 120.0  # s


class FallbackWarning(UserWarning):
    """The endpoint gave no usable plan, so the offline planner's is used."""


class Plan(dict[str, Any]):
    """The contents of a task.json, as `dunnage.collide(task=...)` takes them."""

    source = "offline"  # or "model"
    problem: str | None = None  # why the model's plan is not used
    warnings: Sequence[str] = ()


class Subject:
    """The mesh that plans are tried on."""

    def __init__(self, mesh: Path, frame: dict[str, Any], threads: int) -> None:
        self.mesh, self.frame = mesh, frame
        self.options = {**frame, "threads": threads}

    def _try(self, **request: Any) -> tuple[Plan, dict[str, Any]]:
        """Run the C reader and planners. One hull costs little, and shows what the mesh cannot keep."""
        trial = dunnage.collide(self.mesh, max_hulls=1, effort=0, **self.options, **request)
        task, report = trial.task, trial.report
        result = Plan(version=task["version"], generator=task["generator"], **self.frame)
        result.update(interactions=task["interactions"], notes=task.get("notes", []))
        result.warnings = report["warnings"]
        return result, report

    def plan_offline(self, prompt: str, images: Sequence[Path]) -> Plan:
        return self._try(prompt=prompt or None, images=images)[0]

    def check(self, task: dict[str, Any]) -> Plan:
        try:
            result, report = self._try(task=task)
        except dunnage.InputError as error:
            # This goes back to the server, which has no need of local paths.
            message = str(error).replace("<task>: ", "").replace(f"{self.mesh}: ", "")
            raise dunnage.InputError(message.replace(str(self.mesh), self.mesh.name)) from None
        for index, item in enumerate(report["interactions"]):
            if item.get("fault") == "mesh":
                raise dunnage.InputError(
                    f"interactions[{index}]: the mesh cannot keep this: {item['message']}"
                )
        return result


def _ask_model(server: Endpoint, messages: list[Message], secret: Secret, subject: Subject) -> Plan:
    for _ in ("first try", "repair"):
        text, is_cut = server.ask(messages)
        try:
            return subject.check(task_in(text, secret))
        except dunnage.InputError as error:
            fault = secret.clean(str(error))
            if is_cut:
                fault = f"it was cut off at the server's limit on tokens, so {fault}"
        repair = f"That reply cannot be used: {fault}\nReply with the whole corrected JSON object."
        said = secret.hide(text)[:MAX_CHARACTERS].encode(errors="replace").decode()
        messages = [*messages, {"role": "assistant", "content": said}, {"role": "user", "content": repair}]
    raise PlannerError(
        f"the model's reply is no valid task, even after a repair: {fault}. It said {server.quote(said)}"
    )


def _sealed(result: Plan) -> Plan:
    result["generator"] = sealed_generator(result)
    return result


def plan(
    mesh: PathLike,
    prompt: str = "",
    *,
    images: PathLike | Sequence[PathLike] = (),
    endpoint: str | None = None,
    model: str | None = None,
    api_key: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    fallback: bool = True,
    units: str | None = None,
    up: str | None = None,
    threads: int = 0,
) -> Plan:
    """Return a task for the mesh file, planned by `model` at `endpoint`, or offline if none is given.

    Only `api_key` is sent as a key: none is taken from the environment. `timeout` bounds each of at most
    two requests, in seconds. If the model gives no valid task, the result is the offline plan and there is
    a FallbackWarning; with `fallback=False`, a PlannerError is raised.

    The result's `source` is "model" or "offline", and its `problem` says why the model's plan was not used.

    The endpoint gets a summary of the task format, the prompt, the mesh file's name without its folder, its
    bounding box, up to 100 found and 100 named parts, the six views of `dunnage parts`, and the upright
    pixels of the `images`. It must allow that many pictures in one request. No environment variable names an
    endpoint, and the client's OPENAI_* variables add nothing. Redirects are not followed, and the
    environment's proxy is used only for https.

    If the server echoes the key, or any 8 characters of it in a row, "[key]" replaces them in messages,
    exceptions, the task and the client's debug log. A key of under 4 characters is taken for a placeholder.

    The task is the reply's first JSON object with `interactions`, bare or within one other. It may have 64 of
    them, and `notes` and `version`. It may not name a file, or set the units, the mass or a budget.
    """
    secret = Secret(api_key)
    del api_key  # some tracebacks show locals
    pictures = [Path(images)] if isinstance(images, str | os.PathLike) else [Path(image) for image in images]
    if not prompt.strip() and not pictures:
        raise dunnage.InputError("there is nothing to plan from; give a prompt or an image")
    if (endpoint is None) != (not model):
        raise dunnage.InputError("give both an endpoint and a model, or neither for the offline plan")
    server = Endpoint(endpoint, model, secret, timeout) if endpoint is not None and model else None
    frame = {key: value for key, value in (("units", units), ("up", up)) if value}
    subject = Subject(Path(mesh), frame, threads)
    if server is None:
        return _sealed(subject.plan_offline(prompt, pictures))

    job = parts_job(mesh, threads, None, **frame)
    job.keep_files()
    parts = job.run_and_warn(tools.dn_parts_find)
    messages = question(Path(mesh).stem, prompt, pictures, parts.report, parts.files)
    try:
        result = _ask_model(server, messages, secret, subject)
    except PlannerError as error:
        if not fallback:
            raise
        problem = str(error)
    else:
        result.source = "model"
        origin = f"Planned by {model} at {server.host}" + (f" from the prompt: {prompt}" if prompt else "")
        result["notes"].insert(0, secret.clean(origin))
        return _sealed(result)
    result = subject.plan_offline(prompt, pictures)
    result.problem = problem
    result["notes"].append(f"Planned offline, because {problem}")
    warnings.warn(f"the offline plan is used, because {problem}", FallbackWarning, stacklevel=2)
    return _sealed(result)
