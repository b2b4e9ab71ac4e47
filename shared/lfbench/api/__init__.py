"""The gateway's HTTP API as its clients see it: the documents that go each way, and a typed client."""
