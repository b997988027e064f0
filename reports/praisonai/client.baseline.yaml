# Known findings of mcp-sampling-conformance. An entry that no longer fails makes the run fail, so remove it then.
client:
  - {case: content/meta-key-malformed, requirement: err.validate, revision: 2025-11-25}
  - {case: gates/empty-tools-undeclared, requirement: cap.tools-refuse, revision: 2025-11-25}
  - {case: gates/tool-choice-undeclared, requirement: cap.tools-refuse, revision: 2025-11-25}
  - {case: gates/tools-undeclared, requirement: cap.tools-refuse, revision: 2025-11-25}
  - {case: gates/tools-with-context-only, requirement: cap.tools-refuse, revision: 2025-11-25}
  - {case: generated/interleaved, requirement: content.blocks, revision: 2025-11-25}
  - {case: generated/one-fault, requirement: err.validate, revision: 2025-11-25}
  - {case: params/priority-above-one, requirement: err.validate, revision: 2025-11-25}
  - {case: params/priority-below-zero, requirement: err.validate, revision: 2025-11-25}
  - {case: params/string-max-tokens, requirement: err.validate, revision: 2025-11-25}
  - {case: params/string-temperature, requirement: err.validate, revision: 2025-11-25}
  - {case: provider/bad-request, requirement: content.blocks, revision: 2025-11-25}
  - {case: provider/server-error, requirement: content.blocks, revision: 2025-11-25}
  - {case: results/model-error, requirement: content.blocks, revision: 2025-11-25}
server: []
