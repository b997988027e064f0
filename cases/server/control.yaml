# Each tool is first called once under each capability set, and given a plain answer.

- name: none
  about: A client that declares nothing is not asked to sample.
  capabilities: none
  breaks: cap.sampling-gate

- name: sampling
  about: A client that declares plain sampling.
  capabilities: sampling

- name: tools
  about: A client that declares sampling.tools.
  capabilities: tools

- name: context
  about: A client that declares sampling.context.
  capabilities: context

- name: tasks
  about: A client that declares task-augmented sampling.
  capabilities: tasks
