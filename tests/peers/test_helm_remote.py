"""Private repositories and registries, as mocks on loopback."""

import base64
import hashlib
import json
import re
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import templater
from templater.cache import users_cache
from templater.sources.opener import ChartOpener
from templater.sources.reference import chart_reference

LOGIN = ["--username=me", "--password=hunter"]
MANIFEST = "application/vnd.oci.image.manifest.v1+json"


def helm(*arguments):
    subprocess.run(["helm", *arguments], check=True)


@pytest.fixture(autouse=True)
def own_credentials(no_real_cluster, monkeypatch, tmp_path):
    for name in ("HELM_CONFIG_HOME", "HELM_CACHE_HOME", "DOCKER_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / name))


def sha(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


@contextmanager
def serving(paths, tls=None):
    """The host and port of a server that asks for the login."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            known = self.is_logged_in()
            body = paths.get(self.path, b"") if known else b""
            self.send_response((200 if self.path in paths else 404) if known else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="charts"')
            self.send_header("Content-Type", MANIFEST if "/manifests/" in self.path else "application/octet-stream")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Docker-Content-Digest", sha(body))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def do_POST(self):
            self.accept(202, {"Location": self.path + "upload"})

        def do_PUT(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            folder = re.match(r".*/(blobs|manifests)/", self.path)[0]
            if self.is_logged_in():
                paths.update({self.path: body, folder + sha(body): body})
            self.accept(201, {"Docker-Content-Digest": sha(body)})

        def accept(self, status, headers):
            self.send_response(status if self.is_logged_in() else 401)
            for name, value in {"WWW-Authenticate": 'Basic realm="charts"', "Content-Length": "0", **headers}.items():
                self.send_header(name, value)
            self.end_headers()

        def is_logged_in(self):
            return self.headers["Authorization"] == f"Basic {base64.b64encode(b'me:hunter').decode()}"

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def archive(project, name, version="1.0.0", template="a.yaml"):
    """A chart `web`, whose one object has this name."""
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}}
    metadata = {"apiVersion": "v2", "name": "web", "version": version}
    project.write({f"{name}/Chart.yaml": metadata, f"{name}/templates/{template}": config})
    helm("package", name)
    return (project.folder / f"web-{version}.tgz").read_bytes()


def repository(archives):
    entries = [{"name": "web", "version": version, "urls": [f"web-{version}.tgz"]} for version in archives]
    index = json.dumps({"apiVersion": "v1", "entries": {"web": entries}}).encode()
    return {"/index.yaml": index, **{f"/web-{version}.tgz": data for version, data in archives.items()}}


def name_in(chart, **where):
    return templater.render(chart, **where)[0]["metadata"]["name"]


def test_a_private_repository_by_alias_and_by_url(project):
    paths = repository({"1.0.0": archive(project, "first")})
    with serving(paths) as host:
        assert "helm repo add" in project.run(f"render web --repo http://{host} --version 1.0.0", 2).stderr
        helm("repo", "add", "shop", f"http://{host}", *LOGIN)

        assert name_in("shop/web", version="1.0.0") == "first"
        assert name_in("web", repo=f"http://{host}/", version="1.0.0") == "first"
        assert "did you mean shop/web?" in project.run("render shpo/web --version 1.0.0", 2).stderr

        paths |= repository({"1.1.0": archive(project, "ours", "1.1.0", "a.yaml.j2")})
        assert name_in("shop/web", version="1.1.0") == "ours"


def test_the_cache_tells_apart_what_one_alias_led_to(project):
    def digest():
        return ChartOpener(users_cache()).open(chart_reference("shop/web", version="1.0.0")).digest

    digests = []
    repositories = [repository({"1.0.0": archive(project, name)}) for name in ("first", "second")]
    with serving(repositories[0]) as first, serving(repositories[1]) as second:
        for host in (first, second):
            helm("repo", "add", "--force-update", "shop", f"http://{host}", *LOGIN)
            digests.append(digest())

    assert digests[0] != digests[1]
    assert digest() == digests[1]


@pytest.fixture
def tls(project, monkeypatch):
    subject = "-subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(f"openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert {subject}".split(), check=True)
    monkeypatch.setenv("SSL_CERT_FILE", str(project.folder / "cert"))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("cert", "key")
    return tls


def test_a_private_registry_by_version_and_by_digest(project, tls):
    blobs = {
        "config.v1+json": b'{"name": "web", "version": "1.0.0"}',
        "chart.content.v1.tar+gzip": archive(project, "a"),
    }
    config, layer = (
        {"mediaType": f"application/vnd.cncf.helm.{kind}", "digest": sha(data), "size": len(data)}
        for kind, data in blobs.items()
    )
    manifest = json.dumps({"schemaVersion": 2, "mediaType": MANIFEST, "config": config, "layers": [layer]}).encode()
    paths = {
        "/v2/": b"{}",
        **{f"/v2/web/manifests/{name}": manifest for name in ("1.0.0", sha(manifest))},
        **{f"/v2/web/blobs/{sha(data)}": data for data in blobs.values()},
    }

    with serving(paths, tls) as host:
        assert "helm registry login" in project.run(f"render oci://{host}/web --version 1.0.0", 2).stderr
        helm("registry", "login", host, *LOGIN)

        assert name_in(f"oci://{host}/web", version="1.0.0") == "a"
        assert name_in(f"oci://{host}/web@{sha(manifest)}") == "a"


def test_our_chart_with_its_dependencies_is_packed_pushed_and_rendered(project, tls):
    def chart(name, *dependencies, **keys):
        return {"apiVersion": "v2", "name": name, "version": "1.0.0", "dependencies": list(dependencies), **keys}

    lib, db = ({"name": name, "version": "^1", "repository": f"file://../{name}"} for name in ("lib", "db"))
    template = "{% import 'lib/_a.j2' as lib %}\n{{ lib.config(values.size) }}"
    config = "{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ release.name }} }, data: {size: {{ size }} }}"
    project.write(
        {
            "lib/Chart.yaml": chart("lib", type="library"),
            "lib/templates/_a.j2": "{% macro config(size) %}" + config + "{% endmacro %}",
            "db/Chart.yaml": chart("db", lib),
            "db/values.yaml": "size: !file size.txt",
            "db/size.txt": "small",
            "db/templates/a.yaml.j2": template,
            "shop/Chart.yaml": chart("shop", lib, db, db | {"alias": "spare"}),
            "shop/values.yaml": "{size: large, spare: {size: !ref size}}",
            "shop/templates/a.yaml.j2": template,
            "shop/tests/defaults.yaml": "",
        }
    )
    project.run("test shop --update")
    helm("dependency", "update", "db")
    helm("package", "-u", "shop")

    with serving({"/v2/": b"{}"}, tls) as host:
        helm("registry", "login", host, *LOGIN)
        helm("push", "shop-1.0.0.tgz", f"oci://{host}/charts")
        pulled = templater.render(f"oci://{host}/charts/shop", version="1.0.0", name="r")
        assert "1 passed" in project.run(f"test oci://{host}/charts/shop --version 1.0.0").stderr

    sizes = {item["metadata"]["name"]: item["data"]["size"] for item in pulled}
    assert sizes == {"r": "large", "r-db": "small", "r-spare": "large"}
    assert pulled == templater.render("shop", name="r")
