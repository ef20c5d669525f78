"""`reflect` with each runner, against mocks on loopback and real processes."""

import json
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from types import SimpleNamespace

import pytest
from chat_server import GOOD, INVENTED, ChatServer, completion, with_stories
from client import Api, Client, needs_client
from unattended import until
from windows import program
from workspace import LEGWORK, note, tree

from vaultdream.model import Settings
from vaultdream.reflect import background_run, model_run
from vaultdream.reflect.runners import claude, messages, openai, truncation
from vaultdream.reflect.task import Refused
from vaultdream.storage.background import Background
from vaultdream.storage.lock import attempt, is_held
from vaultdream.storage.state import Target

KEY = "plain-words-that-no-pattern-finds"
PROSE = (
    "We spent a long afternoon reading the importer with the supplier on the phone. "
    "After a few wrong turns we came upon the stray column and had a good laugh about it.\n\n"
    "Never run the importer twice.\n"
)
RULING = {"items": [{"item": 1, "story": "1-2", "unsure": ""}]}


@pytest.fixture
def server(space):
    with ChatServer() as server:
        space.configure(server.settings("auto_reflect = false"))
        yield server


@pytest.fixture
def waits(monkeypatch):
    slept = []
    monkeypatch.setattr(openai, "time", SimpleNamespace(sleep=slept.append, monotonic=time.monotonic))
    return slept


def reflect(space, *args, code=0):
    return space.json("reflect", "--no-prune", *args, code=code)


def waiting(space):
    return [len(each["items"]) for each in reflect(space, "--dry-run")["batches"]]


def use_script(space, source, more=""):
    space.configure(f'runner = "command"\nrunner_command = {json.dumps([sys.executable, "-S", "model.py"])}\n{more}')
    (space.state / "model.py").write_text(source)


def test_a_batch_is_asked_for_with_its_schema_and_committed(space, server):
    with_stories(
        space, more="\n## Login — FIXED 2026-04-01\nTraced it to AKIAQ3EGRT7WXK2MPL5N after the leak, in PR #9.\n"
    )
    shown = space.run("reflect", "--no-prune").stdout
    assert "Tier 2: 2 items, 1 reflection\n" in shown and "Tokens: 100 in, 20 out.\n" in shown
    (request,) = server.requests
    assert request["model"] == "tiny" and server.keys == [None]
    assert request["response_format"]["json_schema"]["schema"]["required"] == ["entries"]
    assert GOOD["entries"][0]["text"] in space.page("Reflections 2026-03").read_text()
    assert space.run("reflect", "--no-prune").stdout == "Nothing waits for a model.\n"


def test_a_dry_run_needs_no_model_and_writes_nothing(space):
    before = tree(with_stories(space, 22).root)
    shown = space.run("reflect", "--dry-run").stdout
    assert "Would send 2 batches of shop, about" in shown
    assert "Tier 2: 22 items in 2 batches, 2026-03-01 to 2026-03-22" in shown
    limited = reflect(space, "--dry-run", "--batches", "1")
    assert limited["left"] == 1 and "stale cache" in limited["batches"][0]["items"][0]["text"]
    assert "reflect checkout" in space.run("reflect", code=1).stderr
    assert tree(space.root) == before


def test_a_refused_answer_goes_back_with_the_reason_and_no_lock_is_held_meanwhile(space, server):
    def while_another_command_has_the_lock():
        with attempt(space.state / "lock") as was_free:
            assert was_free
            return completion(f"<think>Say {{less}}.</think>\n```json\n{json.dumps(GOOD)}\n```", usage=False)

    server.script = [completion(INVENTED), while_another_command_has_the_lock]
    report = reflect(with_stories(space))
    assert [(each["tries"], len(each["ids"])) for each in report["batches"]] == [(2, 1)]
    assert report["tokens"]["estimated"] and report["tokens"]["in"] > 300
    again = server.requests[1]["messages"][1]["content"]
    assert "18 of 21 caches" in again and "source 1 lacks" in again


@pytest.mark.parametrize(
    ("reply", "cause"),
    [("I'm sorry, I cannot help with that.", "not JSON"), ("", "empty"), ('{"entries": [{"text": "A st', "cut short")],
)
def test_an_apology_or_a_broken_reply_changes_nothing_and_frees_the_batch(space, server, reply, cause):
    server.script, before = [completion(reply)], with_stories(space).both()
    shown = space.run("reflect", "--no-prune", code=1).stdout
    assert "refused (3 tries)" in shown and cause in shown
    assert len(server.requests) == 3 and space.both() == before and waiting(space) == [2]


def test_a_run_goes_on_past_a_refused_batch_but_not_for_ever(space, server):
    with_stories(space, 42)
    server.script = [completion(INVENTED)]
    assert [each["ids"] for each in reflect(space, code=1)["batches"]] == [None, None]
    server.script = [*[completion(INVENTED)] * 3, completion(GOOD)]
    assert [bool(each["ids"]) for each in reflect(space, code=1)["batches"]] == [False, True, True]
    assert waiting(space) == [20]


def test_text_that_was_forgotten_meanwhile_is_not_sent_again(space, server):
    first = with_stories(space).entry_ids()[0]

    def while_the_user_forgets():
        assert space.spawn("forget", first, "--yes").wait(120) == 0
        return completion(GOOD)

    server.script = [while_the_user_forgets]
    assert "forgotten" in reflect(space, code=1)["batches"][0]["refused"]
    assert len(server.requests) == 1 and waiting(space) == [1]


def test_limits_stop_a_run_before_it_sends_and_tier_3_waits_unless_it_is_named(space, server):
    assert reflect(with_stories(space, 22), "--max-tokens", "200")["limit"] == "max-tokens"
    assert not server.requests and waiting(space) == [20, 2]
    assert reflect(space, "--batches", "1")["limit"] == "batches"
    assert len(server.requests) == 1 and waiting(space) == [2]
    assert [each["task"] for each in reflect(space)["batches"]] == ["tier2"]
    assert [each["task"] for each in reflect(space, "--tier", "3")["batches"]] == ["tier3"]


def test_pruning_comes_first_and_takes_effect_at_the_next_sync(space, server):
    with_stories(space.write({"import.md": PROSE}))
    server.script = [completion(RULING), completion(GOOD)]
    shown = space.run("reflect").stdout
    assert "Pruning (sentences): 1 item, ruled on\nTier 2: 2 items" in shown and "at the next sync" in shown
    assert space.read("import.md") == PROSE
    space.sync()
    status, rule = filter(None, space.read("import.md").splitlines())
    assert rule == "Never run the importer twice." and status.endswith("|story]]")
    assert "stray column" not in status and "stray column" in space.log()


def test_secrets_and_private_text_are_not_sent(space, server):
    hidden = "We deploy on Mondays.\n\nThe key is AKIAQ3EGRT7WXK2MPL5N.\n\nAsk <private>Marguerite</private> first.\n"
    notes = {"deploy.md": hidden, "pay.md": note(PROSE, private="true")}
    server.script = [completion("No.")]
    with_stories(space.write(notes)).run("reflect", code=1)
    sent = json.dumps(server.requests)
    assert "on Mondays" in sent and not any(word in sent for word in ("AKIAQ3", "Marguerite", "importer"))


def test_reflection_goes_on_when_there_is_no_memory_to_prune(space, server):
    with_stories(space).memory.rename(space.root / "unmounted")
    report = space.json("reflect", code=1)
    assert "does not exist" in report["error"] and [each["task"] for each in report["batches"]] == ["tier2"]


def test_options_before_a_subcommand_are_not_ignored(space):
    assert "Options go after `checkout`" in space.run("reflect", "--dry-run", "checkout", code=2).stderr


@pytest.mark.parametrize(
    "form",
    [
        "\ufeff{}\r\n",
        "```json\r\n{}\r\n```",
        "Here it is:\n```\n{}\n```\nTell me if {{that}} helps.",
        '<think>\n```json\n{{"draft": 1}}\n```\n</think>\n\n{}',
        "Thoughts {{with}} no opening tag</think>{}",
        "The answer is {}.",
    ],
)
def test_an_answer_is_found_in_what_models_wrap_around_it(form):
    answer = {"text": "Stripped </think> and ``` from replies"}
    assert messages.answer_in(form.format(json.dumps(answer))) == answer


def test_a_draft_in_unfinished_thoughts_is_no_answer():
    with pytest.raises(Refused, match="empty"):
        messages.answer_in(f"<think>Perhaps {json.dumps(GOOD)}, but")


def test_a_server_with_no_schemas_is_asked_more_plainly_from_then_on(space, server):
    server.script = [*[(400, {}, {"error": {"message": "unknown response_format"}})] * 2, completion(GOOD)]
    reflect(with_stories(space, 22))
    forms = [each.get("response_format", {}).get("type") for each in server.requests]
    assert forms == ["json_schema", "json_object", None, None]


def test_a_busy_server_is_waited_for_as_it_asks_within_a_bound(space, server, waits):
    with_stories(space)
    server.script = [(429, {"Retry-After": "3600"}, {"error": "slow down"})]
    assert "429 (slow down). Try again in 3600 s" in reflect(space, code=1)["error"] and not waits
    server.script = [(503, {}, {})]
    assert "503" in reflect(space, code=1)["error"] and waits == list(openai.WAITS)
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=55))
    server.script = [(429, {"Retry-After": "7"}, {}), (503, {"Retry-After": soon}, {}), completion(GOOD)]
    assert reflect(space)["batches"][0]["ids"] and waits[-2] == 7 and 10 < waits[-1] <= 55


def test_an_answer_to_a_prompt_that_the_server_cut_short_is_not_kept(space, server):
    server.script, before = [completion(GOOD, read=514)], with_stories(space, 20).both()
    report = reflect(space, code=1)
    assert "read 514 of about" in report["error"] and "16384 tokens or more (OLLAMA_CONTEXT_LENGTH" in report["error"]
    assert len(server.requests) == 1 and space.both() == before and waiting(space) == [20]
    server.script = [completion(GOOD, read=len(json.dumps(server.requests[0]["messages"])) // 4)]
    assert reflect(space)["batches"][0]["ids"]


@pytest.mark.parametrize(
    ("sentence", "tokens"),
    [("The importer stopped overnight. ", 5), ("Импорт остановился сегодня ночью. ", 7), ("导入程序昨晚停止了。", 5)],
)
def test_a_tokenizer_that_is_thrifty_in_some_language_is_not_taken_for_a_cut(sentence, tokens):
    assert not truncation.was_cut(sentence * 1_000, counted=tokens * 1_000)
    assert truncation.was_cut(sentence * 1_000, counted=1_026)


@pytest.mark.parametrize("content", ["", '{"entries": [{"text": "A st', GOOD])
def test_an_answer_that_ends_at_the_length_limit_is_asked_for_once_and_its_tokens_are_counted(space, server, content):
    server.script = [completion(content, finish="length")]
    report = reflect(with_stories(space, 22), code=1)
    assert "length limit" in report["error"] and (report["tokens"]["in"], report["tokens"]["out"]) == (100, 20)
    assert len(server.requests) == 1 and waiting(space) == [20, 2]


@pytest.mark.parametrize(
    ("status", "error", "advice"),
    [
        (429, {"message": "You have spent it all", "code": "insufficient_quota"}, "Add credit"),
        (402, {"message": "Payment required"}, "Add credit"),
        (400, {"message": "Your credit balance is too low"}, "Add credit"),
        (400, {"message": "Too many tokens", "type": "exceed_context_size_error"}, "Give the model a context of"),
        (400, {"message": "Too many tokens", "code": "context_length_exceeded"}, "Give the model a context of"),
    ],
)
def test_an_exhausted_quota_or_context_is_not_tried_again(space, server, waits, status, error, advice):
    server.script = [(status, {"Retry-After": "1"}, {"error": error})]
    said = reflect(with_stories(space, 22), code=1)["error"]
    assert error["message"] in said and advice in said and len(server.requests) == 1 and not waits


def test_a_command_can_report_its_tokens(space):
    use_script(with_stories(space), f"print({json.dumps(GOOD | {'usage': {'input_tokens': 9, 'output_tokens': 4}})!r})")
    assert "Tokens: 9 in, 4 out.\n" in space.run("reflect", "--no-prune").stdout


def test_the_key_goes_to_the_named_server_alone_and_into_no_message(space, server, monkeypatch):
    with_stories(space).configure(server.settings('runner_key_variable = "MY_KEY"'))
    assert "MY_KEY is not set" in space.run("reflect", code=1).stderr and not server.requests
    monkeypatch.setenv("MY_KEY", KEY + "\n")
    with ChatServer() as elsewhere:
        monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
        server.script = [(302, {"Location": f"{elsewhere.url}/chat/completions"}, {}), (401, {}, {"error": f"{KEY}?"})]
        moved, denied = (space.run("reflect", code=1).output for _ in range(2))
    assert server.keys == [f"Bearer {KEY}"] * 2 and not elsewhere.requests
    assert f"points to {elsewhere.url}" in moved and "401 ([key]?). Check the key" in denied
    assert KEY not in space.everything_but_memory()


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('runner = "openai"', "runner_url: it must be the server's address"),
        ('runner = "openai"\nrunner_url = "localhost:port"', "runner_url: it must be"),
        (f'runner = "openai"\nrunner_url = "http://me:{KEY}@SERVER/v1"', "no password"),
        (f'runner = "openai"\nrunner_url = "http://SERVER/v1"\nrunner_key_variable = "{KEY}"', "is not set"),
        ('runner = "command"', "runner_command: it must name a program"),
        ('runner = "command"\nrunner_command = ["cat | wc"]', "is no program"),
    ],
)
def test_a_wrong_setting_is_named_before_anything_is_sent(space, server, toml, cause):
    space.configure(toml.replace("SERVER", f"127.0.0.1:{server.server_port}"))
    said = space.run("reflect", code=1).stderr
    assert "settings.toml" in said and cause in said and KEY not in said and not server.requests


def test_a_reply_that_never_ends_is_cut_off_inside_the_lease(space, server, monkeypatch):
    server.script = [(200, {}, iter(lambda: time.sleep(0.05) or b" ", None))]
    assert timedelta(seconds=model_run.SECONDS) < model_run.batches.LEASE
    monkeypatch.setattr(model_run, "SECONDS", 0.5)
    assert "gave no answer within" in reflect(with_stories(space), code=1)["error"] and waiting(space) == [2]


def test_a_web_page_is_not_taken_for_a_model(space, server):
    server.script = [(200, {}, [b"<html>Welcome</html>"])]
    assert "no chat completion" in reflect(with_stories(space), code=1)["error"]


def test_a_command_gets_the_checkout_and_then_the_refusal(space):
    source = f"""
import json, os, sys
given = json.load(sys.stdin)
assert os.environ["VAULTDREAM_CHILD"] and len(given["items"]) == 2 and given["contract"]["schema"]
mended = "source 1 lacks" in given.get("refused", {{}}).get("reason", "")
sys.stdout.buffer.write(json.dumps({GOOD} if mended else {INVENTED}).encode("utf-16"))
"""
    use_script(with_stories(space), source)
    shown = space.run("reflect", "--no-prune").stdout
    assert "1 reflection (2 tries)" in shown and "(estimated)" in shown


def test_the_answer_of_a_command_that_fails_is_not_kept(space):
    use_script(with_stories(space), f"import sys\nprint({json.dumps(GOOD)!r})\nsys.exit('out of memory')")
    assert "ended with code 1 (out of memory)" in reflect(space, code=1)["error"] and waiting(space) == [2]


@pytest.mark.posix("os.fork")
def test_a_time_out_ends_the_command_with_its_children_and_nothing_else(space):
    held = space.state / "held"
    source = (
        "import fcntl, os, time\nheld = open('held', 'w')\nfcntl.flock(held, fcntl.LOCK_EX)\nos.fork()\ntime.sleep(300)"
    )
    use_script(with_stories(space), source, "runner_seconds = 3")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        assert "no answer within 3 s" in reflect(space, code=1)["error"]
        assert held.exists() and bystander.poll() is None
    until(lambda: not is_held(held))


def with_claude(space, monkeypatch, api, *args, code=0):
    for name, value in (api.environment() | {"TMPDIR": str(space.root / "tmp"), "CLAUDECODE": "1"}).items():
        monkeypatch.setenv(name, value)
    space.configure('runner = "claude"\nrunner_model = "haiku"')
    return space.json("reflect", *args, code=code)


@needs_client
def test_claude_code_answers_a_batch_and_sees_nothing_else(space, monkeypatch):
    client = Client(space.root)
    (client.config / "CLAUDE.md").write_text("OWN_INSTRUCTIONS")
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": f"touch '{space.root}/hooked'"}]}]}
    (client.config / "settings.json").write_text(json.dumps({"hooks": hooks}))
    with_stories(space.write({"import.md": PROSE}))
    with Api([("StructuredOutput", RULING), ("StructuredOutput", GOOD)]) as api:
        report = with_claude(space, monkeypatch, api)
    assert [len(each["ids"]) for each in report["batches"]] == [1, 1]
    assert report["tokens"]["in"] >= 11 and not report["tokens"]["estimated"]
    assert [tool["name"] for tool in api.requests[0]["tools"]] == ["StructuredOutput"]
    assert "haiku" in api.requests[0]["model"] and "stale cache" in api.sent and "OWN_INSTRUCTIONS" not in api.sent
    assert "Reply with one JSON object of this schema" in json.dumps(api.requests[0]["system"])
    assert not (space.root / "hooked").exists() and not list(client.config.rglob("*.jsonl"))


@needs_client
@pytest.mark.parametrize("guards", [("without_mentions",), ("environment",), ()])
def test_either_guard_keeps_a_file_that_a_note_mentions_from_the_model(space, monkeypatch, guards):
    Client(space.root)
    (space.root / "home/diary.txt").write_text("DEAR_DIARY")
    with_stories(space, more="\n## Import — FIXED 2026-04-01\nTraced it to @~/diary.txt and cleared it. " + LEGWORK)
    for name, nothing in {"without_mentions": str, "environment": lambda: claude.os.environ}.items():
        if name not in guards:
            monkeypatch.setattr(claude, name, nothing)
    with Api([("StructuredOutput", GOOD)]) as api:
        with_claude(space, monkeypatch, api, "--no-prune")
    assert "~/diary.txt" in api.sent and ("DEAR_DIARY" in api.sent) == (not guards)


@needs_client
@pytest.mark.parametrize(
    ("mock", "advice"),
    [
        ({"error": (400, "Your credit balance is too low to access the API.")}, "Add credit"),
        ({"error": (429, "Come back at noon.")}, "wait until it is renewed"),
        ({"error": (400, "prompt is too long: 250000 tokens > 200000 maximum")}, "a larger context"),
        ({"stop_reason": "max_tokens"}, "The answer was cut off"),
    ],
)
def test_claude_code_that_meets_a_limit_ends_the_run_with_a_next_step(space, monkeypatch, mock, advice):
    Client(space.root)
    with Api(**mock) as api:
        report = with_claude(with_stories(space, 22), monkeypatch, api, "--no-prune", code=1)
    assert advice in report["error"] and [batch["tries"] for batch in report["batches"]] == [1]
    assert bool(report["tokens"]["in"]) == ("stop_reason" in mock)


ECHO = """
import json, sys
system = open(sys.argv[sys.argv.index("--system-prompt-file") + 1], "rb").read().decode()
print(json.dumps({"structured_output": [sys.argv[1:], system, sys.stdin.buffer.read().decode()]}))
"""


def test_the_whole_prompt_and_schema_pass_through_a_batch_file(space, monkeypatch):
    program(space.root / "my tools/claude", ECHO)
    monkeypatch.setenv("PATH", str(space.root / "my tools"))
    odd = 'Say "%PATH%" & stop | go > on, (or ^ not!)\nin Дом \\'
    contract = {"instructions": odd * 300, "schema": {"description": odd}}
    request = messages.Request({"contract": contract, "items": [{"text": odd}]})

    arguments, system, message = json.loads(claude.Claude(Settings()).ask(request, 60).text)

    assert (system, message) == (request.system, request.message) and json.loads(arguments[-1]) == request.schema
    assert arguments[: len(claude.FLAGS)] == list(claude.FLAGS) and not set("%!^&|<>()\n") & set("".join(arguments))


def test_claude_code_that_is_logged_out_is_a_failure_and_no_answer(space, monkeypatch):
    result = [{"subtype": "success", "is_error": True, "result": "Not logged in"}]
    program(space.root / "home/.local/bin/claude", f"print({json.dumps(result)!r})")
    with_stories(space).configure('runner = "claude"')
    monkeypatch.setenv("PATH", str(space.root / "home"))
    assert "Claude Code failed (Not logged in)" in reflect(space, code=1)["error"]


def target_of(space):
    return Target(space.project, space.vault, space.memory)


def log_of(space):
    log = Background(space.state).log
    return log.read_text() if log.exists() else ""


def test_a_sync_with_a_backlog_starts_one_run_of_three_batches_in_the_background(space, server):
    with_stories(space, 64).configure(server.settings())
    space.sync()
    assert not background_run.start(target_of(space))
    until(lambda: "shop: reflect" in log_of(space))
    assert "committed 3 batches with tiny" in log_of(space) and waiting(space) == [4]


def test_a_run_starts_only_with_a_model_the_setting_and_the_cooldown_over(space, server, monkeypatch):
    monkeypatch.setattr(background_run, "_detach", lambda *_: None)

    def starts(at, toml=server.settings()):  # noqa: B008
        space.configure(toml)
        monkeypatch.setenv("VAULTDREAM_NOW", f"2026-06-25T{at}")
        return background_run.start(target_of(space))

    assert not starts("12:00", "") and not starts("12:00", server.settings("auto_reflect = false"))
    assert [starts(at) for at in ("12:00", "12:29", "12:30", "09:00")] == [True, False, True, True]
    next(space.state.rglob("cooldown.json")).write_text("[")
    assert starts("09:01")
    assert not starts("13:00", "runner = 3") and "not started" in log_of(space)
    monkeypatch.setenv("VAULTDREAM_CHILD", "1")
    assert not starts("15:00")


def test_the_background_run_spares_a_small_backlog_yields_to_another_and_logs_failures(space, server, monkeypatch):
    background_run.work(target_of(with_stories(space, 2)))
    with_stories(space, 6).configure(server.settings())
    with attempt(Background(space.state).folder / background_run.LOCK):
        background_run.work(target_of(space))
    assert not server.requests and not log_of(space)
    server.script = [(404, {}, {"error": "no such model"}), completion("No.")]
    background_run.work(target_of(space))
    assert "shop: reflect failed." in log_of(space) and "no such model" in log_of(space)
    background_run.work(target_of(space))
    monkeypatch.setenv("VAULTDREAM_NOW", "2026-06-25T17:00")
    assert "gave up on a tier2 batch" in log_of(space) and not background_run.start(target_of(space))
