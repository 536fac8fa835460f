"""Kubernetes's own control plane on loopback. It has no nodes, so pods stay Pending, yet count as replicas."""

import contextlib
import json
import os
import secrets
import ssl
import subprocess
import urllib.request
from pathlib import Path

import pytest
import yaml

from harness.servers import REPO, Server, find_tool, free_port

CRDS = REPO.parent / "shared" / "crds"

CONTROLLERS = "deployment-controller,replicaset-controller,horizontal-pod-autoscaler-controller"


def tool(program):
    """The path of a program in tool/kubernetes. Without it the test is skipped, or in CI fails."""
    if path := find_tool(program, "kubernetes"):
        return path
    give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return give_up(f"{program} is not installed; scripts/test installs it from conda-forge if micromamba is there")


class _Component(Server):
    def __init__(self, folder, command, is_ready):
        super().__init__(folder)
        self.command = lambda: command(self)
        self.is_ready = lambda: is_ready(self)


class Cluster:
    """etcd and the API server. With `controllers`, also those of Deployments and HPAs, which syncs every second.

    `tolerance` opens the feature gate behind an HPA's `behavior.*.tolerance`, as Kubernetes does from 1.35.
    `collector` adds the garbage collector to the controllers.
    """

    def __init__(self, folder, controllers=False, tolerance=True, collector=False):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.kubeconfig = self.folder / "kubeconfig"
        # For localhost and 127.0.0.1, so that a test's own HTTPS server can use them too.
        self.certificate, self.key = self.folder / "tls.crt", self.folder / "tls.key"
        self._controllers = controllers and CONTROLLERS + ",garbage-collector-controller" * collector
        self._gates = f"--feature-gates=HPAConfigurableTolerance={str(tolerance).lower()}"
        self._token = secrets.token_hex()
        self._running = contextlib.ExitStack()

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self._write_credentials()
            self._etcd = stack.enter_context(
                _Component(self.folder / "etcd", self._etcd_command, lambda etcd: etcd.fetch("/health"))
            )
            self._api = stack.enter_context(_Component(self.folder / "api", self._api_command, self._api_is_ready))
            self._write_kubeconfig()
            if self._controllers:
                stack.enter_context(
                    _Component(
                        self.folder / "controllers",
                        self._controllers_command,
                        lambda manager: "Starting HPA controller" in manager.log(),
                    )
                )
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._running.close()

    def kubectl(self, *arguments, stdin=None):
        """What kubectl printed. A failure is an AssertionError with its message."""
        return self._run("kubectl", f"--cache-dir={self.folder / 'cache'}", *arguments, stdin=stdin)

    def helm(self, *arguments, stdin=None):
        return self._run("helm", *arguments, stdin=stdin)

    def get(self, path):
        """An object by its path in the API. Far cheaper than kubectl, for polling."""
        return json.loads(self._fetch(self._api, path))

    def patch(self, path, change):
        self._fetch(self._api, path, json.dumps(change).encode())

    def apply(self, manifests):
        return self.kubectl("apply", "--validate=strict", "-f", "-", stdin=manifests)

    def validate(self, manifests):
        """Fails unless the server would take all of this YAML. The namespaces that it names must exist."""
        return self.kubectl("apply", "--dry-run=server", "--validate=strict", "-f", "-", stdin=manifests)

    def create_namespaces(self, *names):
        self.apply(
            yaml.safe_dump_all({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": n}} for n in names)
        )

    def install_crds(self):
        """Those of KEDA and the Prometheus operator. They are no part of the repository, so CI may skip too."""
        if not CRDS.is_dir():
            pytest.skip(f"the CRDs of KEDA and the Prometheus operator are not in {CRDS}")
        self.kubectl("apply", "--server-side", "-f", CRDS)
        self.kubectl("wait", "--for=condition=Established", "crd", "--all")

    def _run(self, program, *arguments, stdin):
        homes = {f"HELM_{kind}_HOME": str(self.folder / "helm") for kind in ("CACHE", "CONFIG", "DATA")}
        done = subprocess.run(
            [tool(program), *map(str, arguments)],
            input=stdin or "",
            env={**os.environ, **homes, "KUBECONFIG": str(self.kubeconfig)},
            capture_output=True,
            text=True,
            timeout=120,
            check=False,
        )
        assert done.returncode == 0, f"{program} {arguments} failed:\n{done.stderr}{done.stdout}"
        return done.stdout

    def _write_credentials(self):
        subprocess.run(
            [
                *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=localhost"),
                *(
                    "-addext",
                    "subjectAltName=DNS:localhost,IP:127.0.0.1",
                    "-keyout",
                    self.key,
                    "-out",
                    self.certificate,
                ),
            ],
            capture_output=True,
            check=True,
        )
        (self.folder / "tokens.csv").write_text(f"{self._token},admin,1,system:masters\n")
        https = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.certificate))
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), https)

    def _write_kubeconfig(self):
        cluster = {"server": f"https://{self._api.address}", "certificate-authority": str(self.certificate)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        }
        self.kubeconfig.touch(0o600)
        self.kubeconfig.write_text(yaml.safe_dump(config))

    def _fetch(self, api, path, patch=None):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/merge-patch+json"}
        request = urllib.request.Request(f"https://{api.address}{path}", patch, headers, method=patch and "PATCH")
        with self._opener.open(request, timeout=30) as reply:
            return reply.read()

    def _api_is_ready(self, api):
        return self._fetch(api, "/readyz") and self._fetch(api, "/api/v1/namespaces/default")

    def _etcd_command(self, etcd):
        peer = f"http://127.0.0.1:{free_port()}"
        return [
            tool("etcd"),
            f"--data-dir={etcd.folder / 'data'}",
            f"--listen-client-urls={etcd.url}",
            f"--advertise-client-urls={etcd.url}",
            f"--listen-peer-urls={peer}",
            f"--initial-advertise-peer-urls={peer}",
            f"--initial-cluster=default={peer}",
        ]

    def _api_command(self, api):
        return [
            tool("kube-apiserver"),
            f"--etcd-servers={self._etcd.url}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            f"--secure-port={api.port}",
            "--endpoint-reconciler-type=none",
            f"--tls-cert-file={self.certificate}",
            f"--tls-private-key-file={self.key}",
            f"--token-auth-file={self.folder / 'tokens.csv'}",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://localhost",
            f"--service-account-key-file={self.key}",
            f"--service-account-signing-key-file={self.key}",
            "--service-cluster-ip-range=10.0.0.0/24",
            # No controller makes service accounts here, and this plugin refuses a pod without one.
            "--disable-admission-plugins=ServiceAccount",
            self._gates,
        ]

    def _controllers_command(self, _):
        return [
            tool("kube-controller-manager"),
            f"--kubeconfig={self.kubeconfig}",
            "--bind-address=127.0.0.1",
            "--secure-port=0",
            "--leader-elect=false",
            f"--controllers={self._controllers}",
            "--horizontal-pod-autoscaler-sync-period=1s",
            "--kube-api-qps=500",
            "--kube-api-burst=1000",
            self._gates,
        ]
