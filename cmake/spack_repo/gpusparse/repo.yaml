repo:
  namespace: gpusparse
  api: v2.0
