package cell

// offerKernels does nothing, since a browser's download has no room for package simt.
func (s *Session) offerKernels() {}
