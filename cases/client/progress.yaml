# A client need not report progress. If it does, it names the token as it was sent.

- name: string-token
  params: {_meta: {progressToken: sampling-progress}}
  revision: 2025-11-25

- name: integer-token
  params: {_meta: {progressToken: 0}}
  revision: 2025-11-25
