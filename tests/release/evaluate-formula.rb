# Just enough of Homebrew to print a formula's downloads and run its test block.
#   ruby evaluate-formula.rb FORMULA FOLDER_WITH_XDBG
require "pathname"

class Formula
  class << self
    attr_reader :test_block

    %w[macos linux intel arm].each do |platform|
      define_method("on_#{platform}") do |&block|
        (@platforms ||= []).push(platform)
        block.call
        @platforms.pop
      end
    end
    %w[desc homepage license sha256].each do |field|
      define_method(field) { |value| puts [*@platforms, field, value].join(" ") }
    end

    def url(value)
      @version ||= value[%r{/releases/download/v([\d.]+)/}, 1]
      puts [*@platforms, "url", value].join(" ")
    end

    def version(value = nil)
      @version ||= value
    end

    def test(&block)
      @test_block = block
    end
  end

  def version
    self.class.version
  end

  def bin
    Pathname(".")
  end

  def shell_output(line)
    `#{line} < /dev/null`
  end

  def assert_equal(expected, actual)
    abort "expected #{expected}, got #{actual}" unless expected == actual
  end

  def assert_match(part, actual)
    abort "expected #{part} in #{actual}" unless actual.to_s.include?(part)
  end
end

load ARGV[0]
Dir.chdir(ARGV[1])
ENV["PATH"] = "#{Dir.pwd}:#{ENV["PATH"]}"
Xdbg.new.instance_eval(&Xdbg.test_block)
