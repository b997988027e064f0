# Cancelling a sampling request. The first case shows whether the client can cancel at all.

- name: early
  cancel: early
  also: [{}]
  then: [{}]
  tests: cancel.stop

- name: early-id-zero
  id: 0
  cancel: early
  also: [{}]
  then: [{}]
  tests: cancel.stop

- name: early-string-id
  id: to-be-cancelled
  cancel: early
  also: [{}]
  then: [{}]
  tests: cancel.stop

- name: late
  cancel: late
  then: [{}]
  tests: cancel.race

- name: unknown
  cancel: unknown
  then: [{}]
  tests: cancel.race
