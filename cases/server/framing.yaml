# Long lines, whose reads may end inside a character. Each stays under 100 kB, where some HTTP servers stop.

- name: request-over-64-kib
  messages: [user: {$repeat: 8000, of: 日本語}]

- name: result-over-64-kib
  params: {maxTokens: 100000}
  say: {$repeat: 8000, of: 日本語}
