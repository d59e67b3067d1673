"""Requests and their replies."""

import pytest
from harness import TIMEOUT, wait_until


@pytest.mark.parametrize("options", [{"transport": "tcp"}, {"transport": "ipc", "ip": "kernel"}], ids=["tcp", "ipc"])
def test_transports(start, options):
    kernel = start(**options)
    assert kernel.run("6 * 7").result == "42"
    wait_until(kernel.client.hb_channel.is_beating)
    kernel.manager.restart_kernel(now=True)
    kernel.client.wait_for_ready(TIMEOUT)
    assert kernel.run("6 * 8").result == "48"


def test_kernel_info_on_control_during_a_cell(kernel):
    kernel.begin("time.Sleep(time.Hour)")
    request = kernel.client.session.msg("kernel_info_request", {})
    kernel.client.control_channel.send(request)
    reply = kernel.client.get_control_msg(timeout=TIMEOUT)
    assert reply["parent_header"] == request["header"]
    assert reply["content"]["protocol_version"] == "5.5"
    assert reply["content"]["supported_features"] == []


def test_unknown_request_gets_a_reply(kernel):
    request = kernel.client.session.msg("made_up_request", {})
    kernel.client.shell_channel.send(request)
    assert "not supported" in kernel.reply(request["msg_id"])["evalue"]


def test_silent_and_unstored_cells_are_not_counted(kernel):
    silent = kernel.run("x := 20\nfmt.Println(x)\nx", silent=True, user_expressions={"a": "x + 1", "b": "missing"})
    assert silent.outputs == []
    assert silent.reply["user_expressions"]["a"]["data"]["text/plain"] == "21"
    assert silent.reply["user_expressions"]["b"]["status"] == "error"
    assert kernel.run("x", store_history=False).reply["execution_count"] == 0
    assert kernel.run("x").reply["execution_count"] == 1


@pytest.mark.parametrize(("stop", "status"), [(True, "aborted"), (False, "ok")])
def test_stop_on_error(kernel, stop, status):
    failing = kernel.client.execute('time.Sleep(time.Second / 2)\npanic("oops")', stop_on_error=stop)
    queued = [kernel.client.execute("1") for _ in range(3)]
    assert "oops" in kernel.finish(failing).error
    assert [kernel.finish(request).reply["status"] for request in queued] == [status] * 3
    assert kernel.run("2").result == "2"


def test_completion_counts_code_points(kernel):
    code = '_ = "𝐀λ"; math.Hyp(3, 4)'
    reply = kernel.reply(kernel.client.complete(code, code.index("(")))
    assert code[: reply["cursor_start"]] + reply["matches"][0] + code[reply["cursor_end"] :] == code.replace("p", "pot")


def test_stdin_prompts(kernel):
    request = kernel.client.execute('var n int\nfmt.Scanln(&n)\nfmt.Println("twice:", 2*n)', allow_stdin=True)
    assert kernel.client.get_stdin_msg(timeout=TIMEOUT)["parent_header"]["msg_id"] == request
    kernel.client.input("21")
    assert kernel.finish(request).text() == "twice: 42\n"


def test_stdin_does_not_hang_when_nobody_can_be_asked(kernel):
    assert kernel.run("var n int\n_, err := fmt.Scanln(&n)\nerr != nil", allow_stdin=False).result == "true"


def test_hundred_thousand_lines(kernel):
    cell = kernel.run(
        """
        for i := range 100000 {
            if i == 50000 {
                display.Display(display.HTML("half"))
            }
            fmt.Println(i)
        }"""
    )
    assert len(cell.outputs) <= 50
    shown = "".join(m["content"].get("text") or m["content"]["data"]["text/html"] + "\n" for m in cell.outputs)
    assert shown.split() == [*map(str, range(50000)), "half", *map(str, range(50000, 100000))]
