"""All that knows a language. The rest of limegate asks a `Language`."""
