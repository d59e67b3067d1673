package machine

import "slices"

// nest finds the registers that are written once and read once, soon afterwards. It moves the
// instruction that writes each to just before its reader, and returns them. A stack machine can
// then compute such a value where it is needed, and keep it in no variable.
func (f *Function) nest() (nested map[Register]bool) {
	writes, reads := make([]int, len(f.class)), make([]int, len(f.class))
	for _, in := range f.Code {
		writes[in.To]++
		for _, r := range in.reads() {
			reads[*r]++
		}
	}
	nested = map[Register]bool{}
	var code []Instruction
	var waiting []expression
	for _, in := range f.Code {
		var own expression
		for _, r := range in.reads() {
			if i := slices.IndexFunc(waiting, func(e expression) bool { return e.result() == *r }); i >= 0 {
				own = append(own, waiting[i]...)
				nested[*r] = true
				waiting = slices.Delete(waiting, i, i+1)
			}
		}
		own = append(own, in)
		if in.To != 0 && writes[in.To] == 1 && reads[in.To] == 1 {
			waiting = append(waiting, own)
			continue
		}
		waiting = slices.DeleteFunc(waiting, func(e expression) bool {
			if e.mustPrecede(&in) {
				code = append(code, e...)
				return true
			}
			return false
		})
		code = append(code, own...)
	}
	f.Code = code
	return nested
}

// expression is the instructions that compute one value.
type expression []Instruction

func (e expression) result() Register { return e[len(e)-1].To }

// mustPrecede reports whether an instruction might change the value, or skip it, or repeat it.
func (e expression) mustPrecede(other *Instruction) bool {
	if other.Op >= Block && other.Op <= Return {
		return true
	}
	writesMemory := other.To == 0
	return slices.ContainsFunc(e, func(in Instruction) bool {
		readsResult := slices.ContainsFunc(in.reads(), func(r *Register) bool { return *r == other.To })
		return readsResult || writesMemory && in.At.Base != 0
	})
}
