# Tool calls and their results in the history.

- name: answered
  messages: [user: Define it., assistant: {use: a}, user: {res: a}]

- name: unmatched-last
  messages: [user: Define it., assistant: {use: a}]
  breaks: flow.result-follows-use

- name: text-instead-of-result
  messages: [user: Define it., assistant: {use: a}, user: Never mind.]
  breaks: flow.result-follows-use

- name: wrong-id
  messages: [user: Define it., assistant: {use: a}, user: {res: b}]
  breaks: [flow.result-follows-use, flow.no-orphan]

- name: id-in-other-case
  messages: [user: Define it., assistant: {use: call_a}, user: {res: CALL_A}]
  breaks: [flow.result-follows-use, flow.no-orphan]

- name: result-one-message-late
  messages: [user: Define it., assistant: {use: a}, user: One moment., user: {res: a}]
  breaks: flow.result-follows-use

- name: assistant-result
  messages: [user: Define it., assistant: {use: a}, assistant: {res: a}]
  breaks: [flow.result-follows-use, flow.block-roles]

- name: user-use
  messages: [user: Define it., user: {use: a}, user: {res: a}]
  breaks: flow.block-roles

- name: orphan
  messages: [user: Define it., assistant: Let me see., user: {res: a}]
  breaks: flow.no-orphan

- name: orphan-first
  about: There is no previous message to compare the result with.
  messages: [user: {res: a}]
  breaks: flow.no-orphan

- name: answered-in-arrays
  messages: [user: [Define it.], assistant: [{use: a}], user: [{res: a}]]

- name: mixed-text
  messages: [user: Define it., assistant: {use: a}, user: [Here it is., {res: a}]]
  breaks: flow.results-only

- name: mixed-text-after
  about: Some providers allow text after the results; MCP does not.
  messages: [user: Define it., assistant: {use: a}, user: [{res: a}, Now go on.]]
  breaks: flow.results-only

- name: orphan-beside-answer
  messages: [user: Define it., assistant: {use: a}, user: [{res: a}, {res: b}]]
  breaks: flow.no-orphan

- name: duplicate-result
  messages: [user: Define it., assistant: {use: a}, user: [{res: a}, {res: a}]]
  breaks: flow.single-result

- name: text-beside-calls
  messages: [user: Define it., assistant: [Let me look., {use: a}, That should do.], user: {res: a}]

- name: unmatched-between-texts
  messages: [user: Define it., assistant: [Let me look., {use: a}, That should do.], user: Go on.]
  breaks: flow.result-follows-use

- name: talk-after-loop
  messages: [user: Define it., assistant: {use: a}, user: {res: a}, assistant: It is a letter., user: Thanks.]

- name: unmatched-mid-history
  messages: [user: Define it., assistant: {use: a}, user: Never mind., assistant: Very well., user: Thanks.]
  breaks: flow.result-follows-use

- name: mixed-mid-history
  messages: [user: Define it., assistant: {use: a}, user: [{res: a}, Go on.], assistant: A letter., user: Thanks.]
  breaks: flow.results-only

- name: orphan-mid-history
  messages: [user: Define it., assistant: Let me see., user: {res: a}, assistant: A letter., user: Thanks.]
  breaks: flow.no-orphan

- name: assistant-result-mid-history
  about: The call is properly answered, so only the role of the second result is at stake.
  messages: [user: Define it., assistant: {use: a}, user: {res: a}, assistant: {res: a}, user: Thanks.]
  breaks: [flow.block-roles, flow.single-result]

- name: parallel
  messages: [user: Define both., assistant: [{use: a}, {use: b}], user: [{res: a}, {res: b}]]

- name: split-answers
  messages: [user: Define both., assistant: [{use: a}, {use: b}], user: {res: a}, user: {res: b}]
  breaks: flow.result-follows-use

- name: one-answered-twice
  about: There are as many results as calls, but one call has none.
  messages: [user: Define both., assistant: [{use: a}, {use: b}], user: [{res: a}, {res: a}]]
  breaks: [flow.result-follows-use, flow.single-result]

- name: duplicate-use-id
  messages: [user: Define both., assistant: [{use: a}, {use: a, input: {query: another}}], user: [{res: a}]]
  breaks: flow.unique-use-id

- name: reordered-same-tool
  messages: [user: Define them., assistant: [{use: a}, {use: b}, {use: c}], user: [{res: c}, {res: a}, {res: b}]]

- name: reordered-different-tools
  messages: [user: Do both., assistant: [{use: a}, {use: b, name: spell}], user: [{res: b}, {res: a}]]
  params: {tools: [{name: lookup, inputSchema: {type: object}}, {name: spell, inputSchema: {type: object}}]}

- name: many-parallel
  messages: [user: Define them., assistant: [{$repeat: 12, of: [{use: "c{n}"}]}],
             user: [{$repeat: 12, of: [{res: "c{n}"}]}]]

- name: first-of-many-unmatched
  messages: [user: Define them., assistant: [{use: a}, {$repeat: 11, of: [{use: "c{n}"}]}],
             user: [{$repeat: 11, of: [{res: "c{n}"}]}]]
  breaks: flow.result-follows-use

- name: last-of-many-unmatched
  messages: [user: Define them., assistant: [{$repeat: 12, of: [{use: "c{n}"}]}],
             user: [{$repeat: 11, of: [{res: "c{n}"}]}]]
  breaks: flow.result-follows-use

- name: two-turns
  messages: [user: Define it., assistant: {use: a}, user: {res: a}, assistant: {use: b}, user: {res: b}]

- name: answer-to-earlier-turn
  messages: [user: Define it., assistant: {use: a}, user: {res: a}, assistant: {use: b}, user: {res: a}]
  breaks: [flow.result-follows-use, flow.single-result]

- name: calls-in-two-messages
  messages: [user: Define both., assistant: {use: a}, assistant: {use: b}, user: [{res: a}, {res: b}]]
  breaks: flow.result-follows-use

- name: id-reused-in-later-turn
  about: Some providers number the calls of each turn afresh.
  messages: [user: Define it., assistant: {use: a}, user: {res: a},
             assistant: {use: a, input: {query: another}}, user: {res: a, content: [Another meaning.]}]

- name: reused-id-unmatched
  about: The result of an earlier turn does not answer a new call with the same id.
  messages: [user: Define it., assistant: {use: a}, user: {res: a}, assistant: {use: a}, user: Go on.]
  breaks: flow.result-follows-use

- name: long-loop
  messages: [user: Define them., {$repeat: 30, of: [assistant: {use: "c{n}"}, user: {res: "c{n}"}]}]

- name: unmatched-deep
  messages: [user: Define them., {$repeat: 10, of: [assistant: {use: "b{n}"}, user: {res: "b{n}"}]},
             assistant: {use: a}, user: Skip it., {$repeat: 19, of: [assistant: {use: "c{n}"}, user: {res: "c{n}"}]}]
  breaks: flow.result-follows-use

- name: ids-that-look-alike
  about: The ids differ as strings, but not as numbers or with case folded.
  messages: [user: Define them., assistant: [{use: "0"}, {use: "00"}, {use: a}, {use: A}],
             user: [{res: "0"}, {res: "00"}, {res: a}, {res: A}]]

- name: id-named-like-a-property
  messages: [user: Define it., assistant: {use: constructor}, user: {res: constructor}]

- name: orphan-named-like-a-property
  about: Every JavaScript object seems to hold this key.
  messages: [user: Define it., assistant: {use: a}, user: [{res: a}, {res: constructor}]]
  breaks: flow.no-orphan
