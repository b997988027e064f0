# What a provider may answer, and a host has to translate.

- name: reasoning-before-text
  provider: true
  say: [{type: reasoning, text: Private thoughts about the question.}, The public answer.]

- name: reasoning-before-call
  provider: true
  say: [{type: reasoning, text: Private thoughts about the tool.}, {use: a}]

- name: reasoning-only
  about: The limit ran out before the answer began.
  provider: true
  say: [{type: reasoning, text: Private thoughts that never end.}]
  reply: {stopReason: maxTokens}

- name: empty-candidate
  provider: true
  say: []

- name: server-error
  provider: true
  error: {code: 500, message: The provider failed}

- name: bad-request
  provider: true
  error: {code: 400, message: The provider refused the request}
