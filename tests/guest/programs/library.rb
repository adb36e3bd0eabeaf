# Exercises the standard library. With an argument, prints a TracePoint's counts of that as JSON.
require "erb"
require "json"
require "optparse"
require "pp"
require "set"

def work
  settings = {}
  OptionParser.new { |parser| parser.on("--size N", Integer) }.parse!(%w[--size 30], into: settings)
  rows = (1..settings[:size]).map { |n| { n => Set.new(1..n % 4), text: "row #{n}" * n } }
  ERB.new("<% rows.each do |row| %><%= row.pretty_inspect %><% end %>").result(binding)
end

counts = Hash.new(0)
counter = TracePoint.new(:call, :c_call, :b_call) do |event|
  place = event.event == :c_call ? ["[C]", 0] : [event.path, event.lineno]
  counts[[event.event == :b_call ? "block" : event.method_id.to_s, *place]] += 1
end
counter.enable if ARGV[0]
work
counter.disable
puts JSON.generate(counts.to_a) if ARGV[0]
