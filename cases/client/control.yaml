# One of these opens each launch. Unless it completes, nothing else under its capabilities can be judged.

- name: sampling
  about: A plain request, and the handshake before it.

- name: tools
  about: A plain request to a client that declares sampling.tools.
  capabilities: tools
  params: {tools: $omit}

- name: context
  about: A plain request to a client that declares sampling.context.
  capabilities: context

- name: tasks
  about: A task-augmented request, followed to its result. The finished task cannot be cancelled.
  params: {task: {ttl: 60000}}
  tests: task.create

- name: none
  about: A client that declares no sampling does not sample.
  capabilities: none
  breaks: cap.sampling-gate
