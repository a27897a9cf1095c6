"""Asks the gate of the surrounding `sandgate run` for each path given, and prints each status."""

import http.client
import os
import sys
from urllib.parse import urlsplit

connection = http.client.HTTPConnection(urlsplit(os.environ["SANDGATE_URL"]).netloc)
token = os.environ["SANDGATE_TOKEN"]
for path in sys.argv[1:]:
    connection.request("GET", path, headers={"Authorization": f"Bearer {token}"} if token else {})
    response = connection.getresponse()
    response.read()
    print(response.status)
