"""`foresail serve` when it is killed or stopped, and when its disk or its clients misbehave."""

import contextlib
import fcntl
import math
import os
import select
import shutil
import signal
import socket
import struct

import pytest
from harness import Prometheus, wait_for
from harness.foresail import Foresail, gauge, rule_file

RULE = {"name": "requests", "expr": "load", "model": "linear", "history": "1d", "scale": {"target": 10, "current": 12}}
TRAINING = 180  # Seconds. It has the lowest priority, and other tests keep the machine busy.
SIMPLE = {**RULE, "model": "holt"}
CHANGED = {**RULE, "exclude": [{"from": 0, "to": 1}]}  # It must train again, and then replaces the same file.


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    history = {"load": gauge(lambda t: 100 + 10 * math.sin(t / 190), 86400, 60, future=3600)}
    with Prometheus(tmp_path_factory.mktemp("prometheus"), history) as server:
        yield server


def scrape_when_trained(foresail):
    return foresail.scrape_when(lambda scrape: scrape.value("foresail_model_weight", model="linear") == 1, TRAINING)


@pytest.fixture
def trained(tmp_path, prometheus):
    """A Foresail that has stored its model, and is not running."""
    with Foresail(tmp_path, rule_file(prometheus.url, RULE)) as foresail:
        scrape_when_trained(foresail)
    [foresail.model] = (tmp_path / "models").glob("*.model")
    return foresail


@contextlib.contextmanager
def stuck_in_a_save(foresail, prometheus):
    """The draft is a pipe that holds less than a model. Gives its path and its first bytes."""
    draft = foresail.model.with_suffix(".model.tmp")
    os.mkfifo(draft)
    with os.fdopen(os.open(draft, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as pipe:
        assert fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096) + 100 < foresail.model.stat().st_size
        foresail.configure(rule_file(prometheus.url, CHANGED))
        with foresail:
            assert select.select([pipe], [], [], TRAINING)[0]
            yield draft, pipe.read(100)


def test_a_kill_during_a_save_leaves_the_old_model_whole(trained, prometheus):
    before = trained.model.read_bytes()
    with stuck_in_a_save(trained, prometheus) as (draft, written):
        assert written.startswith(b"FORESAIL")
        trained.kill()
    draft.unlink()
    draft.write_bytes(written)
    assert trained.model.read_bytes() == before

    trained.configure(rule_file(prometheus.url, RULE))
    with trained:
        assert scrape_when_trained(trained).value("foresail_trainings_total") == 0
    trained.configure(rule_file(prometheus.url, CHANGED))
    with trained:
        scrape_when_trained(trained)
    assert list(draft.parent.glob("*.model*")) == [trained.model]


def test_a_hung_disk_holds_up_neither_evaluations_nor_shutdown(trained, prometheus):
    with stuck_in_a_save(trained, prometheus):
        before = trained.scrape().value("foresail_evaluations_total")
        assert trained.scrape_when(lambda s: s.value("foresail_evaluations_total") > before + 1).value("foresail_load")
        trained.expect_stop()
        assert "has not ended after 3s" in trained.log()


def test_a_full_disk_is_counted_and_the_model_is_used_all_the_same(trained, prometheus):
    before = trained.model.read_bytes()
    trained.model.with_suffix(".model.tmp").symlink_to("/dev/full")
    trained.configure(rule_file(prometheus.url, CHANGED))
    with trained:
        assert scrape_when_trained(trained).value("foresail_storage_failures_total") == 1
        assert "No space left on device" in trained.log()
    assert trained.model.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda model: model[: len(model) // 2],
        lambda model: model[:-1] + bytes([model[-1] ^ 1]),
        lambda model: model[:8] + struct.pack("<I", 999) + model[12:],
    ],
    ids=["truncated", "corrupt", "newer"],
)
def test_an_unusable_model_is_set_aside_and_trained_again(trained, damage):
    damaged = damage(trained.model.read_bytes())
    trained.model.write_bytes(damaged)
    with trained:
        assert trained.scrape_when(lambda scrape: scrape.value("foresail_load")).value("foresail_reactive_replicas")
        assert scrape_when_trained(trained).value("foresail_trainings_total") == 1
        assert "was set aside" in trained.log()
    assert trained.model.with_suffix(".model.unusable").read_bytes() == damaged


def test_without_the_folder_all_is_rebuilt(trained):
    shutil.rmtree(trained.model.parent)
    with trained:
        assert scrape_when_trained(trained).value("foresail_trainings_total") == 1
    assert trained.model.exists()


def test_sigterm_during_training_stops_it_and_stores_no_model(tmp_path, prometheus):
    with Foresail(tmp_path, rule_file(prometheus.url, {**RULE, "model": "wtt", "step": "5s"})) as foresail:
        wait_for(lambda: foresail.forecasts()[0]["training"].startswith("Training;"), timeout=60)
        before = foresail.scrape().value("foresail_evaluations_total")
        foresail.scrape_when(lambda scrape: scrape.value("foresail_evaluations_total") > before + 1)
        foresail.expect_stop()
    assert list((tmp_path / "models").glob("*.model*")) == []


def once_it_is_being_read(pipe):
    return os.fdopen(wait_for(lambda: os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)), "w")


def test_sigterm_during_a_reload_that_hangs_stops_it(tmp_path, prometheus):
    with Foresail(tmp_path, rule_file(prometheus.url, SIMPLE)) as foresail:
        foresail.config_file.unlink()
        os.mkfifo(foresail.config_file)
        foresail.process.send_signal(signal.SIGHUP)
        with once_it_is_being_read(foresail.config_file):
            foresail.expect_stop()


def is_open(connection):
    return not select.select([connection], [], [], 0)[0]


def test_idle_connections_hold_up_neither_scrapes_nor_shutdown(tmp_path, prometheus):
    beginnings = [b"", b"GET /metr", b"POST /api/v1/read HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\n"]
    with Foresail(tmp_path, rule_file(prometheus.url, SIMPLE)) as foresail, contextlib.ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(("127.0.0.1", foresail.port))) for _ in range(150)]
        for number, connection in enumerate(idle):
            connection.sendall(beginnings[number % 3])
        assert foresail.scrape().value("foresail_build_info") == 1
        assert all(map(is_open, idle)), "the scrape had to wait until some were dropped"
        wait_for(lambda: not any(map(is_open, idle)), timeout=20)

        for _ in range(300):
            stack.enter_context(socket.create_connection(("127.0.0.1", foresail.port)))
        foresail.expect_stop()


def test_requests_past_the_limit_are_refused_but_never_a_probe(tmp_path, prometheus):
    flags = ["--web.max-requests=1", "--web.enable-lifecycle"]
    with (
        Foresail(tmp_path, rule_file(prometheus.url, SIMPLE), flags) as foresail,
        socket.create_connection(("127.0.0.1", foresail.port)) as reload,
    ):
        # A reload is under way for as long as its file is an open pipe.
        foresail.config_file.unlink()
        os.mkfifo(foresail.config_file)
        reload.sendall(b"POST /-/reload HTTP/1.1\r\nHost: x\r\nContent-Length: 0\r\n\r\n")
        with once_it_is_being_read(foresail.config_file):
            with pytest.raises(OSError, match=r"503.*--web.max-requests"):
                foresail.scrape()
            assert foresail.fetch("/-/healthy")
        wait_for(foresail.scrape)
