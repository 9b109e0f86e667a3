"""Histories, tools and tool calls in OpenAI's chat format. Nothing here touches the database."""
