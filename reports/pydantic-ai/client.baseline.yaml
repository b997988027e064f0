# Known findings of mcp-sampling-conformance. An entry that no longer fails makes the run fail, so remove it then.
client:
  - {case: content/meta-key-malformed, requirement: err.validate}
  - {case: gates/empty-tools-undeclared, requirement: cap.tools-refuse}
  - {case: gates/tool-choice-undeclared, requirement: cap.tools-refuse}
  - {case: gates/tools-undeclared, requirement: cap.tools-refuse}
  - {case: generated/one-fault, requirement: err.validate}
  - {case: params/string-max-tokens, requirement: err.validate}
  - {case: params/string-temperature, requirement: err.validate}
  - {case: rounds/unknown-type, requirement: mrtr.read-type}
server: []
