# The conformance suite fails if any other scenario does, or if one of these passes.
server:
  # Onceward serves only tools.
  - completion-complete
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe
  # A call outlives its request, so a tool cannot talk to the agent's client.
  - tools-call-with-logging
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # No stream is resumed. A client repeats the request, which runs nothing again.
  - server-sse-polling
