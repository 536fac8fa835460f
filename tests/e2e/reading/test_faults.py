"""The source when its server fails."""

import pytest
from harness import Prometheus, VictoriaMetrics
from harness.reading import LOAD, QUERY_RANGE, READ, START, ReadFailed, assert_agree, own_answer


@pytest.mark.parametrize(("mode", "path"), [("remote_read", READ), ("query_range", QUERY_RANGE)])
def test_a_cut_reply_is_read_again_from_the_start_and_never_half_used(prometheus, proxy, connect, mode, path):
    source = connect(proxy.url, read=mode)
    proxy.cut(path=path, times=1)
    assert_agree(source.read(), own_answer(prometheus))
    proxy.cut(path=path)
    with pytest.raises(ReadFailed, match="broken_reply: .* cut short"):
        source.read()


@pytest.mark.parametrize(
    ("change", "failure"),
    [
        (lambda body: body + b"cannot populate chunk 8 from block 01H: checksum mismatch\n", "cannot populate chunk 8"),
        (lambda body: body[:-1], "ends inside a frame"),
        (lambda body: body[:-1] + bytes([body[-1] ^ 1]), "fails its checksum"),
    ],
)
def test_a_stream_that_goes_bad_under_status_200_fails_the_read(proxy, connect, change, failure):
    proxy.rewrite(change, path=READ)
    with pytest.raises(ReadFailed, match=f"broken_reply: .*{failure}"):
        connect(proxy.url).read()


def test_an_answer_with_a_warning_is_not_taken_for_complete(tmp_path, proxy, connect):
    proxy.answer(500, b"the backend is down")
    config = {"remote_read": [{"url": proxy.url + READ, "read_recent": True}]}
    with (
        Prometheus(tmp_path / "server", {"once": [(START, 7)]}, config) as server,
        pytest.raises(ReadFailed, match="broken_reply: .* may be partial: .* the backend is down"),
    ):
        connect(server.url, read="query_range").read("once")


def test_bad_promql_gives_the_servers_reason_and_is_not_retried(proxy, connect):
    with pytest.raises(ReadFailed, match='rejected: .* answered 400: .* unknown function with name "rat"'):
        connect(proxy.url).read("rat(queue[1m])")
    assert len(proxy.requests) == 1


def test_a_redirect_is_reported_and_not_followed(prometheus, proxy, connect):
    proxy.answer(302, headers={"Location": f"{prometheus.url}/login?state=private"})
    with pytest.raises(ReadFailed, match="rejected: .* 302 and points to .*/login, but redirects are not followed"):
        connect(proxy.url).read()


def test_an_overloaded_server_gets_three_tries(proxy, connect):
    source = connect(proxy.url, read="query_range")
    proxy.answer(503, times=5)
    with pytest.raises(ReadFailed, match="answered 503"):
        source.read()
    assert len(proxy.requests) == 3
    assert source.read()


def test_a_hung_server_meets_the_timeout_or_a_cancellation(proxy, connect):
    proxy.hang()
    with pytest.raises(ReadFailed, match="unreachable: .* timed out after 200ms"):
        connect(proxy.url, timeout="200ms").read()
    with pytest.raises(ReadFailed, match="cancelled"):
        connect(proxy.url, timeout="1h").read(cancel_after=0.1)


def test_a_server_that_is_down_is_unreachable_until_it_is_back(proxy, connect):
    source = connect(proxy.url)
    before = source.read()
    proxy.refuse()
    with pytest.raises(ReadFailed, match=f"unreachable: {proxy.url}: cannot connect: Connection refused"):
        source.read()
    proxy.heal()
    assert source.read() == before


@pytest.mark.parametrize("backend", [Prometheus, VictoriaMetrics])
def test_reading_goes_on_over_a_restart(tmp_path, connect, backend):
    with backend(tmp_path / "server", {"once": [(START, 7)]}) as server:
        source = connect(server.url)
        assert source.read("sum(once)", count=1) == {(): [7]}
        server.stop()
        server.start()
        assert source.read("sum(once)", count=1) == {(): [7]}


def test_connections_are_kept_alive_and_a_stale_one_costs_no_try(proxy, connect):
    source = connect(proxy.url)
    for expr in LOAD, "abs(queue)", "nothing_here", LOAD:
        source.read(expr)
    assert {request.connection for request in proxy.requests} == {1}

    proxy.drop_connections()
    proxy.answer(503, times=2)
    assert source.read()
    assert {request.connection for request in proxy.requests} == {1, 2}
