# Known findings of mcp-sampling-conformance. An entry that no longer fails makes the run fail, so remove it then.
client: []
server:
  - {case: content/audio-not-base64, requirement: content.base64, revision: 2025-11-25}
  - {case: content/image-as-data-url, requirement: content.base64, revision: 2025-11-25}
  - {case: content/meta-key-malformed, requirement: content.meta-keys, revision: 2025-11-25}
  - {case: content/priority-above-one, requirement: content.annotations, revision: 2025-11-25}
  - {case: gates/all-servers-undeclared, requirement: cap.context-gate, revision: 2025-11-25}
  - {case: gates/this-server-undeclared, requirement: cap.context-gate, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: req.priorities, revision: 2025-11-25}
  - {case: links/embedded-top-level, requirement: content.blocks, revision: 2025-11-25}
  - {case: links/top-level, requirement: content.blocks, revision: 2025-11-25}
  - {case: params/priority-above-one, requirement: req.priorities, revision: 2025-11-25}
  - {case: params/priority-below-zero, requirement: req.priorities, revision: 2025-11-25}
  - {case: results/image-not-base64, requirement: err.validate, revision: 2025-11-25}
  - {case: results/link, requirement: err.validate, revision: 2025-11-25}
  - {case: results/no-content, requirement: err.validate, revision: 2025-11-25}
  - {case: results/no-model, requirement: err.validate, revision: 2025-11-25}
  - {case: results/number-as-stop-reason, requirement: err.validate, revision: 2025-11-25}
  - {case: results/text-missing, requirement: err.validate, revision: 2025-11-25}
