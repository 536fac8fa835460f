"""The source against the ways in which other stores differ from Prometheus."""

import email.utils
import json
import time

import pytest
from harness import FaultProxy, Prometheus, VictoriaMetrics
from harness.reading import QUERY_RANGE, START, ReadFailed, assert_agree, own_answer
from harness.wire import field, histogram_series, snappy


def with_warning(text):
    return lambda body: json.dumps({**json.loads(body), "warnings": [text]}).encode()


def test_a_store_that_refuses_unknown_parameters_is_asked_without_them(prometheus, proxy, connect):
    refusal = b'Invalid JSON payload received. Unknown name "nocache": Cannot bind query parameter.'
    proxy.answer(
        400, refusal, path=QUERY_RANGE, when=lambda request: request.form.keys() - {"query", "start", "end", "step"}
    )
    source = connect(proxy.url, read="query_range")
    for _ in range(3):
        assert_agree(source.read(), own_answer(prometheus))
    assert ["partial_response" in request.form for request in proxy.requests] == [True, False, False, False]


def test_a_wrong_query_does_not_cost_the_parameters_that_other_stores_need(proxy, connect):
    source = connect(proxy.url, read="query_range")
    proxy.answer(400, b"no such function", times=2)
    with pytest.raises(ReadFailed, match="no such function"):
        source.read()
    assert source.read()
    assert proxy.requests[-1].form["partial_response"] == "false"


@pytest.mark.parametrize("prefix", ["", "remote query warning (eu): "])
def test_a_warning_about_the_data_is_logged_once_and_the_answer_is_used(prometheus, proxy, connect, prefix):
    proxy.rewrite(with_warning(prefix + 'PromQL warning: bucket label "le" is missing'))
    source = connect(proxy.url, read="query_range")
    for _ in range(2):
        assert_agree(source.read(), own_answer(prometheus))
    assert source.log().count('"le" is missing') == 1


@pytest.mark.parametrize("mode", ["remote_read", "query_range"])
def test_a_native_histogram_is_named_with_the_remedy(tmp_path, connect, mode):
    with Prometheus(tmp_path / "server", flags=["--enable-feature=native-histograms"]) as server:
        samples = [(START + 15 * i, 30 * i) for i in range(20)]
        server.fetch("/api/v1/write", snappy(field(1, histogram_series("latency", samples))))
        source = connect(server.url, read=mode)
        with pytest.raises(ReadFailed, match="is a native histogram, .*histogram_count"):
            source.read("sum(rate(latency[1m]))", start=START + 120, count=1)
        assert source.read("sum(histogram_count(rate(latency[1m])))", start=START + 120, count=1) == {(): [2]}


@pytest.mark.parametrize("in_words", [False, True])
def test_retry_after_holds_back_every_read_until_then(proxy, connect, in_words):
    source = connect(proxy.url, read="query_range")
    until = email.utils.formatdate(time.time() + 200, usegmt=True) if in_words else "200"
    proxy.answer(429, headers={"Retry-After": until}, times=1)
    with pytest.raises(ReadFailed, match="answered 429"):
        source.read()
    with pytest.raises(ReadFailed, match="asked by Retry-After"):
        source.read()
    assert len(proxy.requests) == 1


def test_a_short_retry_after_is_waited_out(proxy, connect):
    proxy.answer(503, headers={"Retry-After": "2"}, times=1)
    source = connect(proxy.url, read="query_range")
    began = time.monotonic()
    assert source.read()
    assert time.monotonic() - began >= 2
    assert len(proxy.requests) == 2


@pytest.mark.parametrize("offset", ["0s", "30s", "2m", "10m"])
def test_victoria_metrics_gives_its_newest_points_whatever_its_latency_offset(tmp_path, connect, offset):
    now = int(time.time()) // 15 * 15
    history = {f'queue{{pod="{pod}"}}': [(now - 899 + 5 * pod + 15 * i, i) for i in range(60)] for pod in range(3)}
    with (
        VictoriaMetrics(tmp_path / "server", history, [f"-search.latencyOffset={offset}"]) as server,
        FaultProxy(server.url) as proxy,
    ):
        source = connect(proxy.url)
        assert source.read("sum(queue) # A comment", start=time.time(), step=1, count=1) == {(): [3 * 59]}
        assert source.read("sum(queue)", start=now - 45, step=15, count=4) == {(): [3 * i for i in range(56, 60)]}
