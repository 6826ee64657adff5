package sitewalk

// Reader reads a response of some other type than HTML.
type Reader struct{}
