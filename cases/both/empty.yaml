# Empty arrays, objects and text: which are legal, and whether they survive an encoder.

- name: one-block
  messages: [user: [Say something.]]

- name: message
  messages: [user: []]
  breaks: content.non-empty

- name: message-mid-history
  messages: [user: Say something., assistant: [], user: Try again.]
  breaks: content.non-empty

- name: object-as-content
  messages: [user: {}]
  breaks: content.blocks

- name: result
  say: []
  breaks: content.non-empty

- name: messages
  messages: []
  either: true

- name: text
  messages: [user: ""]

- name: text-among-blocks
  messages: [user: [Before., "", After.]]

- name: tool-input
  about: An empty object stays an object; some encoders write it as an array, or leave it out.
  messages: [user: Define it., assistant: {use: a, input: {}}, user: {res: a}]

- name: tool-result-text
  messages: [user: Define it., assistant: {use: a}, user: {res: a, content: [""]}]

- name: structured-content
  messages: [user: Define it., assistant: {use: a}, user: {res: a, structuredContent: {}}]

- name: tool-result
  messages: [user: Define it., assistant: {use: a}, user: {res: a, content: []}]

- name: answer-to-call
  about: An empty message is not a message of results that happens to have none.
  messages: [user: Define it., assistant: {use: a}, user: []]
  breaks: [flow.result-follows-use, content.non-empty]
