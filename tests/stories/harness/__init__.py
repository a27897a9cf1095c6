"""What the stories share: the gate, the clients, and ways to look at what they did."""

import pytest

pytest.register_assert_rewrite("harness.clients", "harness.gate", "harness.machine", "harness.wire")
