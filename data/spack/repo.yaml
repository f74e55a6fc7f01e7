repo:
  namespace: fabdiag
