package bench

import "errors"

func (s *sweep) onPeer(string) (missing, failure error) {
	return errors.New("a browser cannot start Python"), nil
}
