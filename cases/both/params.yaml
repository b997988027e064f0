# Each parameter. An optional one that is null must not be sent, but its receiver may read it as absent.

- name: no-max-tokens
  params: {maxTokens: $omit}
  breaks: req.shape

- name: string-max-tokens
  params: {maxTokens: "100"}
  breaks: req.shape

- name: null-max-tokens
  params: {maxTokens: null}
  breaks: req.shape

- name: fractional-max-tokens
  params: {maxTokens: 100.5}
  breaks: req.max-tokens-int

- name: zero-max-tokens
  params: {maxTokens: 0}
  either: true

- name: negative-max-tokens
  params: {maxTokens: -1}
  either: true

- name: max-tokens-beyond-32-bits
  params: {maxTokens: 4294967296}
  either: true

- name: no-params
  params: $omit
  role: client
  breaks: req.shape

- name: no-messages
  params: {messages: $omit}
  breaks: req.shape

- name: messages-not-an-array
  params: {messages: {role: user, content: {type: text, text: Name a colour.}}}
  breaks: req.shape

- name: max-tokens-one
  params: {maxTokens: 1}
  say: Yes

- name: system-prompt
  params: {systemPrompt: You answer as a lighthouse keeper would.}

- name: system-prompt-as-blocks
  params: {systemPrompt: [{type: text, text: Be brief.}]}
  breaks: req.shape

- name: null-system-prompt
  params: {systemPrompt: null}
  breaks: req.shape
  either: true

- name: empty-system-prompt
  params: {systemPrompt: ""}

- name: temperature
  params: {temperature: 0.7}

- name: string-temperature
  params: {temperature: "0.7"}
  breaks: req.shape

- name: null-temperature
  params: {temperature: null}
  breaks: req.shape
  either: true

- name: zero-temperature
  params: {temperature: 0}

- name: high-temperature
  about: The specification sets no range, but providers do.
  params: {temperature: 2.5}
  either: true

- name: stop-sequences
  params: {stopSequences: [END, "\n\n"]}

- name: stop-sequences-as-string
  params: {stopSequences: END}
  breaks: req.shape

- name: empty-stop-sequences
  params: {stopSequences: []}

- name: include-context-none
  params: {includeContext: none}

- name: include-context-unknown
  params: {includeContext: everything}
  breaks: req.shape

- name: preferences
  about: Both ends of the range are legal, and a hint need not match any model.
  params: {modelPreferences: {hints: [name: no-such-model], costPriority: 0, speedPriority: 0.5,
                              intelligencePriority: 1}}

- name: priority-above-one
  params: {modelPreferences: {intelligencePriority: 1.5}}
  breaks: req.priorities

- name: priority-below-zero
  params: {modelPreferences: {costPriority: -0.5}}
  breaks: req.priorities

- name: hints-as-strings
  params: {modelPreferences: {hints: [no-such-model]}}
  breaks: req.shape

- name: null-preferences
  params: {modelPreferences: null}
  breaks: req.shape
  either: true

- name: empty-preferences
  params: {modelPreferences: {}}

- name: empty-hints
  params: {modelPreferences: {hints: []}}

- name: hint-without-name
  params: {modelPreferences: {hints: [{}]}}

- name: empty-metadata
  params: {metadata: {}}

- name: metadata-as-string
  params: {metadata: '{"seed": 1}'}
  breaks: req.shape

- name: metadata-floats-and-null
  about: The published schema.json of 2026-07-28 rejects these, but schema.ts allows them.
  params: {metadata: {top_p: 0.9, seed: null, nested: {list: [0.5, null, false]}}}

- name: unknown-member
  params: {futureOption: {level: 1}}
  either: true
