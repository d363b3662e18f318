self-hosted-runner:
  # GitHub hosts this one, but actionlint does not know it yet.
  labels: [xcode-27]
