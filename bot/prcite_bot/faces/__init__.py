"""The ways in. Each carries a question to the service and draws its answer."""
