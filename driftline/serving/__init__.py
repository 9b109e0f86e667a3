"""The web server, its limits on requests, and what an operator watches."""
