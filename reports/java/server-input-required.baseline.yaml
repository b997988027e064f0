# Known findings of mcp-sampling-conformance. An entry that no longer fails makes the run fail, so remove it then.
client: []
server:
  - {case: content/audio-not-base64, requirement: content.base64, revision: 2026-07-28}
  - {case: content/image-as-data-url, requirement: content.base64, revision: 2026-07-28}
  - {case: content/meta-key-malformed, requirement: content.meta-keys, revision: 2026-07-28}
  - {case: content/priority-above-one, requirement: content.annotations, revision: 2026-07-28}
  - {case: gates/all-servers-undeclared, requirement: cap.context-gate, revision: 2026-07-28}
  - {case: gates/this-server-undeclared, requirement: cap.context-gate, revision: 2026-07-28}
  - {case: generated/one-fault, requirement: req.priorities, revision: 2026-07-28}
  - {case: links/embedded-top-level, requirement: content.blocks, revision: 2026-07-28}
  - {case: links/top-level, requirement: content.blocks, revision: 2026-07-28}
  - {case: params/priority-above-one, requirement: req.priorities, revision: 2026-07-28}
  - {case: params/priority-below-zero, requirement: req.priorities, revision: 2026-07-28}
  - {case: results/image-not-base64, requirement: err.validate, revision: 2026-07-28}
  - {case: results/link, requirement: mrtr.validate}
  - {case: results/no-content, requirement: mrtr.validate}
  - {case: results/no-model, requirement: mrtr.validate}
  - {case: results/number-as-stop-reason, requirement: mrtr.validate}
  - {case: results/text-missing, requirement: mrtr.validate}
