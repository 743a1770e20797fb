# Reads a JSON array of scripts and lists the commands in each. The scripts are parsed, never run.
using namespace System.Management.Automation.Language

function Show-Element($element) {
    if ($element -is [CommandParameterAst]) {
        if ($element.Argument) { return "-$($element.ParameterName):$(Show-Element $element.Argument)" }
        return "-$($element.ParameterName)"
    }
    if ($element -is [StringConstantExpressionAst]) { return $element.Value }
    if ($element -is [ConstantExpressionAst]) { return $element.Extent.Text }
    if ($element -is [ArrayLiteralAst]) { return @(foreach ($item in $element.Elements) { Show-Element $item }) -join ',' }
    '<?>'
}

$scripts = [System.Text.Json.JsonSerializer]::Deserialize([Console]::In.ReadToEnd(), [string[]], [System.Text.Json.JsonSerializerOptions]$null)
$results = foreach ($text in $scripts) {
    $errors = $null
    $tree = [Parser]::ParseInput($text, [ref]$null, [ref]$errors)
    $commands = foreach ($command in $tree.FindAll({ $args[0] -is [CommandAst] }, $true)) {
        @(foreach ($element in $command.CommandElements) { Show-Element $element }) -join ' | '
    }
    @{ Valid = $errors.Count -eq 0; Commands = @($commands) }
}
ConvertTo-Json -InputObject @($results) -Depth 3 -Compress -EscapeHandling EscapeNonAscii
