package ui

// alertScreen lists the files that cannot be read, and the rules that do not hold.
type alertScreen struct{}
