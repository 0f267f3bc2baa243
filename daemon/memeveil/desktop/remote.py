"""The running daemon, as the account's own commands and the tray call it."""

import hmac
import http.client
import json
import secrets
from contextlib import closing
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from memeveil.home import data_folder
from memeveil.server.address import HOST, Address, proof_of
from memeveil.service.errors import Refused

PATIENCE_SECONDS = 60


class NotRunning(Exception):
    def __init__(self) -> None:
        super().__init__("The filter is not running. Start it with `memeveil`.")


@dataclass(frozen=True)
class DaemonClient:
    address: Address

    @classmethod
    def of_this_account(cls) -> "DaemonClient":
        address = Address.load(data_folder())
        if address is None:
            raise NotRunning
        return cls(address)

    def get(self, name: str) -> Any:
        return self._call("GET", name, None, None)

    def post(self, name: str, pin: str | None = None, /, **body: object) -> Any:
        return self._call("POST", name, json.dumps(body), pin)

    def _call(self, method: str, name: str, body: str | None, pin: str | None) -> Any:
        headers = {"Authorization": f"Bearer {self.address.key}"}
        if pin is not None:
            headers["Memeveil-Pin"] = quote(pin, errors="replace")
        # http.client, unlike urllib, never goes through a proxy.
        with closing(http.client.HTTPConnection(HOST, self.address.port, PATIENCE_SECONDS)) as connection:
            try:
                self._require_proof(connection)
                connection.request(method, f"/api/{name}", body, headers)
                response = connection.getresponse()
                answer = json.loads(response.read())
            except (OSError, ValueError, http.client.HTTPException) as error:
                raise NotRunning from error
        if response.status != 200:
            raise Refused(answer["code"], answer["message"])
        return answer

    def _require_proof(self, connection: http.client.HTTPConnection) -> None:
        """Checks that the daemon is what answers: another program must get neither the key nor the PIN."""
        nonce = secrets.token_hex(16)
        connection.request("GET", f"/health?nonce={nonce}")
        expected = json.dumps({"service": "memeveil", "proof": proof_of(self.address.key, nonce)}).encode()
        if not hmac.compare_digest(connection.getresponse().read(len(expected) + 1), expected):
            raise NotRunning
        connection.auto_open = False  # The proof holds for this connection only.
