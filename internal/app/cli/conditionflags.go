package cli

// conditionFlags are those of every command that conditions a model of points.
type conditionFlags struct {
	Condition string  `group:"Conditioning" placeholder:"FILE" help:"A vector for a network that takes one, such as a text embedding; or several, which the rows take in turn."`
	Guidance  float64 `group:"Conditioning" placeholder:"W" help:"Weight of classifier-free guidance towards --given class=N or --condition. 1 is none."`
	Particles count   `group:"Conditioning" placeholder:"N" help:"Particles for each row of points that is partly known. The default is 64, 16 or 4, by the model's cost. A mixture needs none."`
}
