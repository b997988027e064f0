# Task-augmented sampling of 2025-11-25. The kit follows each task to its result.

- name: no-ttl
  about: An empty task object still asks for a task.
  params: {task: {}}
  tests: task.create

- name: two
  params: {task: {ttl: 60000}}
  also: [params: {task: {ttl: 60000}}]
  tests: task.create

- name: result-waits
  params: {task: {ttl: 60000}}
  hold: true
  tests: task.result

- name: tool-call
  params: {task: {ttl: 60000}}
  say: {use: a}
  tests: task.result

- name: model-error
  params: {task: {ttl: 60000}}
  error: {code: -32603, message: The model is unavailable}

- name: denied
  params: {task: {ttl: 60000}}
  error: {code: -1, message: User rejected sampling request}

- name: cancelled
  params: {task: {ttl: 60000}}
  cancel: early
  tests: task.cancelled

- name: unknown
  play: unknown-task
  capabilities: tasks
  tests: task.errors

- name: plain-request
  about: A client that declares tasks may sample without one, or demand one.
  capabilities: tasks
  either: true
