# Tool loops, played turn by turn.

- name: one-call
  messages: [user: Define a.]
  say: {use: a}
  then: [messages: [user: Define a., assistant: {use: a}, user: {res: a}]]

- name: second-turn-unanswered
  about: Every turn is validated, not only the first.
  messages: [user: Define b.]
  say: {use: b}
  then: [messages: [user: Define b., assistant: {use: b}, user: Go on.]]
  breaks: flow.result-follows-use

- name: result-without-history
  about: A call in an earlier answer is no part of this request's history.
  messages: [user: Define c.]
  say: {use: c}
  then: [messages: [user: {res: c}]]
  breaks: flow.no-orphan

- name: parallel-then-single
  messages: [user: Define d and e.]
  say: [{use: d}, {use: e}]
  then:
    - {messages: [user: Define d and e., assistant: [{use: d}, {use: e}], user: [{res: e}, {res: d}]], say: {use: f}}
    - messages: [user: Define d and e., assistant: [{use: d}, {use: e}], user: [{res: e}, {res: d}],
                 assistant: {use: f}, user: {res: f}]

- name: required-then-none
  about: The mode of one turn does not stick to the next.
  messages: [user: Define g.]
  params: {toolChoice: {mode: required}}
  say: {use: g}
  then:
    - {messages: [user: Define g., assistant: {use: g}, user: {res: g}], params: {toolChoice: {mode: none}},
       say: {use: h}}

- name: tools-change
  messages: [user: Define i.]
  say: {use: i}
  then:
    - messages: [user: Define i., assistant: {use: i}, user: {res: i}]
      params: {tools: [{name: lookup, inputSchema: {type: object}}, {name: spell, inputSchema: {type: object}}]}
      say: {use: j, name: spell}

- name: abandoned
  about: A server may drop a loop, and owes no result in a new conversation.
  say: {use: k}
  then: [{}]
