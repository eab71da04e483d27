"""A real MediaWiki on loopback: Debian's package, on SQLite and PHP's own server.

Wikibase is not packaged. Pages titled like Q1 and Property:P1 get its content models, and hold JSON as given.
"""

import ipaddress
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

MEDIAWIKI = Path("/usr/share/mediawiki")

_PASSWORD = "local-test-password-1"
_SETTINGS = r"""
$wgEnableEmail = $wgPingback = $wgUseInstantCommons = false;
$wgRateLimits = $wgPasswordAttemptThrottle = [];
$wgJobRunRate = 0;
$wgShowExceptionDetails = $wgDisableSearchUpdate = true;
$wgPasswordDefault = 'B';
$wgCacheDirectory = __DIR__ . '/cache';
$wgGroupPermissions['sysop']['deleterevision'] = true;

// An edit says in its headers when and from where it is made.
$wgCdnServersNoPurge = [ '127.0.0.1' ];
if ( isset( $_SERVER['HTTP_X_TIME'] ) ) { MWTimestamp::setFakeTime( $_SERVER['HTTP_X_TIME'] ); }

class EntityHandler extends TextContentHandler {
  public function __construct( $model ) { parent::__construct( $model, [ 'application/json' ] ); }
  public function unserializeContent( $text, $format = null ) {
    return new TextContent( $text, $this->getModelID() );
  }
  public function makeEmptyContent() { return $this->unserializeContent( '' ); }
}
$wgContentHandlers['wikibase-item'] = $wgContentHandlers['wikibase-property'] = EntityHandler::class;
$wgExtraNamespaces[120] = 'Property';
$wgNamespaceContentModels[120] = 'wikibase-property';
$wgHooks['ContentHandlerDefaultModelFor'][] = function ( $title, &$model ) {
  if ( preg_match( '/^Q\d+$/', $title->getPrefixedText() ) ) { $model = 'wikibase-item'; return false; }
};
"""


@contextmanager
def running_wiki(folder):
    """A LocalWiki in an empty folder. It holds only the Main Page."""
    if not (shutil.which("php") and MEDIAWIKI.exists()):
        pytest.skip("needs Debian's packages mediawiki, php-cli and php-sqlite3")
    with ExitStack() as cleanup:
        yield LocalWiki(Path(folder), cleanup)


class LocalWiki:
    """`user` is an IP address or a name, whose account is made on first use. An edit returns its id."""

    def __init__(self, folder, cleanup):
        self.folder, self._cleanup, self._clients = folder, cleanup, {}
        self.now = 1_600_000_000  # of the latest action, each of which takes a minute; None is the real time
        self._environment = os.environ | {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}
        self.url = self._serve()
        self.api_url = f"{self.url}/api.php"
        database = ["--dbtype", "sqlite", "--dbpath", folder / "data", "--dbname", "testwiki"]
        site = ["--server", self.url, "--scriptpath", "", "--skins", "Vector", "--pass", _PASSWORD]
        self.run("install", *database, *site, "--confpath", folder, "Test wiki", "Admin")
        with (folder / "LocalSettings.php").open("a") as settings:
            settings.write(_SETTINGS)

    def edit(self, title, content, user="Ada", summary="", **options):
        """`content` is wikitext, or an entity as a dict."""
        text = content if isinstance(content, str) else json.dumps(content, separators=(",", ":"))
        return self.act("edit", user, title=title, text=text, summary=summary, **options)["newrevid"]

    def undo(self, title, revision_id, user="Ada"):
        return self.act("edit", user, title=title, undo=revision_id)["newrevid"]

    def rollback(self, title, vandal):
        return self.act("rollback", title=title, user=vandal)["revid"]

    def block(self, user, expiry="31 hours"):
        self.act("block", user=user, expiry=expiry)

    def hide(self, revision_id, parts="content|comment|user"):
        self.act("revisiondelete", type="revision", ids=revision_id, hide=parts)

    def act(self, action, by="Admin", /, **fields):
        """Any action of the API that writes."""
        client, tokens = self._client(by)
        self.now = self.now and self.now + 60
        token = tokens.get(f"{action}token", tokens["csrftoken"])
        return self._post(
            client, action, {"X-Time": str(self.now)} if self.now else {}, token=token, **fields
        )

    def import_history(self, export):
        """Such as SimulatedWiki.write makes. It is faster than editing. Pages and revisions get new ids."""
        self.run("importDump", "--no-updates", "--username-prefix=old", export)

    def dump(self, path, kind="full"):
        """The wiki's own dump, "full" or "logs"."""
        path.write_bytes(self.run("dumpBackup", f"--{kind}", "--quiet"))
        return path

    def run(self, script, *arguments):
        command = ["php", MEDIAWIKI / "maintenance" / f"{script}.php", *arguments]
        done = subprocess.run(command, env=self._environment, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
        return done.stdout

    def _serve(self):
        log = self.folder / "server.log"
        with log.open("wb") as output:
            command = ["php", "-S", "127.0.0.1:0", "-t", MEDIAWIKI]
            server = subprocess.Popen(command, env=self._environment, stdout=output, stderr=output)
        self._cleanup.callback(server.wait)
        self._cleanup.callback(server.kill)
        while not (started := re.search(r"\((http://127\.0\.0\.1:\d+)\) started", log.read_text())):
            assert server.poll() is None, log.read_text()
            time.sleep(0.01)
        return started[1]

    def _client(self, user):
        if user not in self._clients:
            client = self._cleanup.enter_context(httpx.Client(trust_env=False, timeout=60))
            try:
                client.headers["X-Forwarded-For"] = str(ipaddress.ip_address(user))
            except ValueError:
                self._log_in(client, user)
            self._clients[user] = client, self._tokens(client, "csrf|rollback|userrights")
        return self._clients[user]

    def _log_in(self, client, user):
        form = {"username": user, "password": _PASSWORD}
        if user != "Admin":
            token = self._tokens(client, "createaccount")["createaccounttoken"]
            self._post(
                client, "createaccount", createtoken=token, createreturnurl=self.url, retype=_PASSWORD, **form
            )
        token = self._tokens(client, "login")["logintoken"]
        reply = self._post(client, "clientlogin", logintoken=token, loginreturnurl=self.url, **form)
        assert reply["status"] == "PASS", reply

    def _tokens(self, client, types):
        return self._post(client, "query", meta="tokens", type=types)["tokens"]

    def _post(self, client, action, headers=None, /, **fields):
        fields |= {"action": action, "format": "json", "formatversion": 2}
        reply = client.post(self.api_url, data=fields, headers=headers).json()
        assert action in reply, reply
        return reply[action]
