Object subclass: #Ftrace
	instanceVariableNames: ''
	classVariableNames: ''
	poolDictionaries: ''
	category: 'Ftrace'!

!Ftrace class methodsFor: 'profiling' stamp: ''!
start
	"Open a region. Regions nest."
	<primitive: 'primitiveStart' module: 'FtracePlugin'>
	self error: 'The VM cannot find FtracePlugin. Run it under ftrace, or add its folder to -plugins.'! !

!Ftrace class methodsFor: 'profiling' stamp: ''!
stop
	"Close the newest region."
	<primitive: 'primitiveStop' module: 'FtracePlugin'>
	self error: 'The VM cannot find FtracePlugin. Run it under ftrace, or add its folder to -plugins.'! !

!Ftrace class methodsFor: 'profiling' stamp: ''!
profile: aBlock
	"Evaluate aBlock as a region, and answer its value. The oldest images have no ensure:."
	| result |
	self start.
	(aBlock respondsTo: #ensure:)
		ifTrue: [^ aBlock perform: #ensure: with: [self stop]].
	result := aBlock value.
	self stop.
	^ result! !
