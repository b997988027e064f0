# The client cancels its own call, and the next call must work.

- name: while-sampling
  play: cancel-call
  revision: 2025-11-25
  tests: cancel.race

- name: finished
  play: cancel-finished
  tests: cancel.race
