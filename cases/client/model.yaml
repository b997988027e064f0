# What a client asks of its model.

- name: limit-of-one
  params: {maxTokens: 1}
  ramble: true

- name: limit
  params: {maxTokens: 77}
  ramble: true

- name: limit-with-tools
  capabilities: tools
  params: {maxTokens: 77}
  ramble: true

- name: limit-lowered
  about: The limit of an earlier request does not stick.
  params: {maxTokens: 200}
  then: [{params: {maxTokens: 20}, ramble: true}]

- name: no-carry-over
  messages: [user: The heron stands in the violet marsh.]
  say: The otter dives under the copper bridge.
  then: [messages: [user: The badger sleeps beneath the amber hill.]]

- name: hint-order-openai
  params: {modelPreferences: {hints: [name: gpt-4o-mini]}}
  then:
    - params: {modelPreferences: {hints: [name: gpt-4.1-nano]}}
    - params: {modelPreferences: {hints: [name: gpt-4o-mini, name: gpt-4.1-nano]}}
    - params: {modelPreferences: {hints: [name: gpt-4.1-nano, name: gpt-4o-mini]}}
  tests: model.hint-order

- name: hint-order-anthropic
  params: {modelPreferences: {hints: [name: claude-haiku-4-5]}}
  then:
    - params: {modelPreferences: {hints: [name: claude-sonnet-4-5]}}
    - params: {modelPreferences: {hints: [name: claude-haiku-4-5, name: claude-sonnet-4-5]}}
    - params: {modelPreferences: {hints: [name: claude-sonnet-4-5, name: claude-haiku-4-5]}}
  tests: model.hint-order

- name: hint-order-gemini
  params: {modelPreferences: {hints: [name: gemini-2.5-flash]}}
  then:
    - params: {modelPreferences: {hints: [name: gemini-2.5-pro]}}
    - params: {modelPreferences: {hints: [name: gemini-2.5-flash, name: gemini-2.5-pro]}}
    - params: {modelPreferences: {hints: [name: gemini-2.5-pro, name: gemini-2.5-flash]}}
  tests: model.hint-order
