"""What the tests of `foresail generate` share."""

import pytest
import yaml

from harness.foresail import rule_file, run
from harness.servers import free_port

NOWHERE = f"http://127.0.0.1:{free_port()}"
LOAD = "sum by (namespace, deployment) (load)"
WEB = 'namespace="shop",deployment="web"'
AWKWARD = "a: \"b\" {{c}} <<.Series>> <{{{ 'd' $1 \\ #e\n- f: [é\u2028😀]"


def rule(name="requests", expr=LOAD, **scale):
    scale = {"target": 10, "max": 50, "current": "replicas", **scale}
    return {"name": name, "expr": expr, "scale": {key: value for key, value in scale.items() if value is not None}}


@pytest.fixture(name="generate")
def generate_fixture(tmp_path):
    def command(what, rules, *flags, url=NOWHERE, code=0, **client):
        file = tmp_path / "foresail.yml"
        file.write_text(yaml.safe_dump(rule_file(url, *rules, interval="15s", **client)))
        done = run("generate", what, "--config.file", file, *flags)
        assert done.returncode == code, done.stderr
        done.objects = list(yaml.safe_load_all(done.stdout))
        return done

    return command


def queries(scaled_object):
    return [t["metadata"]["query"] for t in scaled_object["spec"]["triggers"] if t["type"] == "prometheus"]


def adapter_rules(config_map):
    return yaml.safe_load(config_map["data"]["config.yaml"])["externalRules"]


def answer(server, query, at=None):
    result = server.query(query, at)
    assert len(result) <= 1
    return result[0]["value"][1] if result else None
