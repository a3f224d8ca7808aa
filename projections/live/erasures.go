package live

import "github.com/onceward/onceward/domain/erasure"

// Erasure returns an erasure that is pending.
func (v *View) Erasure(id string) (erasure.Erasure, bool) { return lookUp(v, &v.Erasures, id) }

// IsErasedDevice reports whether a device has not registered since its user was erased, so that its name and tools are not known.
func (v *View) IsErasedDevice(id string) bool {
	erased, _ := lookUp(v, &v.ErasedDevices, id)
	return erased
}

func (v *View) putErasure(id string, e erasure.Erasure) {
	v.reschedule(erasureTask(id, v.Erasures[id]), erasureTask(id, e))
	put(v.Erasures, id, e, e.IsPending())
	if !e.IsPending() {
		for device := range v.devicesOf[e.User] {
			v.ErasedDevices[device] = true
		}
	}
}

// erasureTask is due only after the request's millisecond, so that a request that
// comes while the task runs has another time, and is not finished by it.
func erasureTask(id string, e erasure.Erasure) Task {
	if !e.IsPending() {
		return Task{}
	}
	return Task{e.RequestedAt.Add(1), FinishErasure, id}
}
