"""What the Helm chart renders. No pod can run here, so its files go to a folder and its arguments to the binary."""

from pathlib import Path

import yaml

from harness.foresail import BINARY, Foresail


class Manifests:
    """Those of a release with one shard."""

    def __init__(self, text):
        self.text = text
        self.objects = {(it["kind"], it["metadata"]["name"]): it for it in yaml.safe_load_all(self.text) if it}
        [self.stateful_set] = (it for (kind, _), it in self.objects.items() if kind == "StatefulSet")
        self.pod = self.stateful_set["spec"]["template"]
        self.container = self.pod["spec"]["containers"][0]

    def mount(self, root, secrets=None):
        """Lays out the container's volumes under `root` as a kubelet would, and gives its arguments for that."""

        def moved(text):
            return text.replace("/etc/foresail", f"{root}/etc/foresail").replace("/var/lib", f"{root}/var/lib")

        volumes = {volume["name"]: volume for volume in self.pod["spec"]["volumes"]}
        for mount in self.container["volumeMounts"]:
            folder = Path(f"{root}{mount['mountPath']}")
            folder.mkdir(parents=True)
            match volumes.get(mount["name"]):
                case {"configMap": {"name": name}}:
                    files = self.objects["ConfigMap", name]["data"]
                case {"secret": {"secretName": name}}:
                    files = secrets[name]
                case _:
                    files = {}
            for name, text in files.items():
                (folder / name).write_text(moved(text))
        return [moved(argument) for argument in self.container["args"]]


class Started(Foresail):
    """The binary with someone else's arguments, but on loopback."""

    def __init__(self, folder, arguments, address):
        super().__init__(folder, config=None)
        assert f"--web.listen-address={address}" in arguments
        self.command = lambda: [BINARY, *(argument.replace(address, self.address) for argument in arguments)]
