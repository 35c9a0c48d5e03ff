# Installs Pando for the current user.
#   $env:PANDO_RELEASE_URL   where the release's files are (a published copy of this script knows)
#   $env:PANDO_INSTALL_DIR   where the program goes (default: %LOCALAPPDATA%\Programs\Pando)
& {
  $ErrorActionPreference = 'Stop'
  $ProgressPreference = 'SilentlyContinue'

  $built_url = ''
  $url = if ($env:PANDO_RELEASE_URL) { $env:PANDO_RELEASE_URL.TrimEnd('/') } else { $built_url.TrimEnd('/') }
  if (-not $url) { throw "Set PANDO_RELEASE_URL to the address of a release's files." }
  if ($url -notmatch '^(https://|http://(127\.0\.0\.1|localhost):\d+(/|$))') { throw "$url is not an https address." }

  # Windows on Arm runs the x64 build.
  $archive = 'pando-windows-x64.tar.gz'
  $folder = if ($env:PANDO_INSTALL_DIR) { $env:PANDO_INSTALL_DIR } else { Join-Path $env:LOCALAPPDATA 'Programs\Pando' }
  $work = Join-Path $folder ".pando-install-$PID"
  New-Item -ItemType Directory -Force -Path $work | Out-Null
  try {
    foreach ($name in 'SHA256SUMS', $archive) {
      Invoke-WebRequest -UseBasicParsing -Uri "$url/$name" -OutFile (Join-Path $work $name)
    }
    $sum = (Get-FileHash -Algorithm SHA256 -LiteralPath (Join-Path $work $archive)).Hash
    if ((Get-Content -LiteralPath (Join-Path $work 'SHA256SUMS')) -notcontains "$sum  $archive") {
      throw "The checksum of $archive is wrong, so nothing was installed. Run this again."
    }
    tar -xzf (Join-Path $work $archive) -C $work
    if ($LASTEXITCODE) { throw "Could not unpack $archive, so nothing was installed." }

    # A program that is running can be renamed, but not replaced.
    foreach ($name in 'pando.exe', 'pandacode.exe') {
      $path = Join-Path $folder $name
      if (Test-Path -LiteralPath $path) {
        Move-Item -Force -LiteralPath $path -Destination "$path.old"
        Remove-Item -Force -LiteralPath "$path.old" -ErrorAction SilentlyContinue
      }
    }
    foreach ($name in 'pando.exe', 'LICENSE', 'THIRD-PARTY-NOTICES.txt') {
      Move-Item -Force -LiteralPath (Join-Path $work $name) -Destination (Join-Path $folder $name)
    }
    New-Item -ItemType HardLink -Path (Join-Path $folder 'pandacode.exe') -Value (Join-Path $folder 'pando.exe') | Out-Null
  } finally {
    Remove-Item -Recurse -Force -LiteralPath $work
  }

  $userPath = [Environment]::GetEnvironmentVariable('Path', 'User')
  if (($userPath -split ';') -notcontains $folder) {
    [Environment]::SetEnvironmentVariable('Path', "$userPath;$folder".TrimStart(';'), 'User')
  }
  Write-Host "Installed Pando in $folder. Open a new terminal to use it."
}
