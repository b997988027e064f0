# Multi round-trip requests of 2026-07-28, through each of the server's sampling tools.

- name: omit-response
  play: omit-response
  revision: 2026-07-28
  tests: mrtr.ask-again

- name: wrong-key
  play: wrong-key
  revision: 2026-07-28
  tests: mrtr.ask-again

- name: extra-response
  play: extra-response
  revision: 2026-07-28
  tests: mrtr.ignore-extra

- name: malformed-responses
  play: malformed-responses
  revision: 2026-07-28
  tests: mrtr.validate

- name: altered-state
  play: altered-state
  revision: 2026-07-28
  tests: mrtr.state-integrity

- name: new-connection
  play: new-connection
  revision: 2026-07-28
  tests: mrtr.any-connection

- name: abandon
  play: abandon
  revision: 2026-07-28
  tests: mrtr.no-assume

- name: changing-capabilities
  play: changing-capabilities
  revision: 2026-07-28
  tests: cap.per-request

- name: unknown-version
  play: unknown-version
  revision: 2026-07-28
  tests: rpc.version
