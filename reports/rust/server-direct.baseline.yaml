# Known findings of mcp-sampling-conformance. An entry that no longer fails makes the run fail, so remove it then.
client: []
server:
  - {case: content/audio-not-base64, requirement: content.base64, revision: 2025-11-25}
  - {case: content/image-as-data-url, requirement: content.base64, revision: 2025-11-25}
  - {case: content/meta-key-malformed, requirement: content.meta-keys, revision: 2025-11-25}
  - {case: content/priority-above-one, requirement: content.annotations, revision: 2025-11-25}
  - {case: content/structured-array-2025, requirement: content.tool-result}
  - {case: control/none, requirement: cap.sampling-gate, revision: 2025-11-25}
  - {case: flow/calls-in-two-messages, requirement: flow.result-follows-use, revision: 2025-11-25}
  - {case: flow/result-one-message-late, requirement: flow.result-follows-use, revision: 2025-11-25}
  - {case: flow/split-answers, requirement: flow.result-follows-use, revision: 2025-11-25}
  - {case: gates/all-servers-undeclared, requirement: cap.context-gate, revision: 2025-11-25}
  - {case: gates/this-server-undeclared, requirement: cap.context-gate, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: content.annotations, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: content.base64, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: content.meta-keys, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: content.uri, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: req.priorities, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: req.tool-schema, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: req.tool-shape, revision: 2025-11-25}
  - {case: links/embedded-blob-not-base64, requirement: content.base64, revision: 2025-11-25}
  - {case: links/not-a-uri, requirement: content.uri, revision: 2025-11-25}
  - {case: params/metadata-as-string, requirement: req.shape, revision: 2025-11-25}
  - {case: params/priority-above-one, requirement: req.priorities, revision: 2025-11-25}
  - {case: params/priority-below-zero, requirement: req.priorities, revision: 2025-11-25}
  - {case: results/image-not-base64, requirement: err.validate, revision: 2025-11-25}
  - {case: tools/invalid-nested-schema, requirement: req.tool-schema, revision: 2025-11-25}
  - {case: tools/schema-not-of-an-object, requirement: req.tool-shape, revision: 2025-11-25}
  - {case: tools/schema-without-type, requirement: req.tool-shape, revision: 2025-11-25}
